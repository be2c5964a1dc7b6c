import type { Constraints, Documented, Option, Options } from '../sdk/options.ts';

/** The keys of these three are those of `ansible-doc --json`, which editors and linters read. */
export interface OptionDoc {
  readonly description: readonly string[];
  readonly type: string;
  readonly elements?: string;
  readonly required?: true;
  readonly default?: unknown;
  readonly choices?: readonly unknown[];
  readonly aliases?: readonly string[];
  readonly no_log?: true;
  readonly suboptions?: OptionDocs;
}

export type OptionDocs = Readonly<Record<string, OptionDoc>>;

export interface PluginDoc {
  readonly doc: {
    readonly name: string;
    readonly plugin_name: string;
    readonly collection: string;
    /** Of a plugin that is not bundled. */
    readonly filename?: string;
    readonly short_description: string;
    readonly description: readonly string[];
    readonly aliases?: readonly string[];
    readonly options: OptionDocs;
    readonly notes: readonly string[];
  };
  readonly examples: string;
  readonly return: Readonly<Record<string, { readonly description: readonly string[] }>>;
}

/** What any kind of plugin may say about itself. */
export interface Schema extends Documented, Constraints {
  readonly options?: Options;
  readonly required?: readonly string[];
  readonly returns?: Readonly<Record<string, string>>;
  readonly freeForm?: string;
  readonly openEnded?: boolean;
  readonly variadic?: boolean;
  readonly checkMode?: boolean;
  readonly onController?: boolean;
}

const TYPES = { string: 'str', integer: 'int', number: 'float', boolean: 'bool', array: 'list', object: 'dict' };

const typeOf = ({ type, format }: Option): string => format ?? (type ? TYPES[type] : 'raw');

function limitsOf({ minimum, maximum, pattern }: Option): string[] {
  return [
    minimum !== undefined && `At least ${minimum}.`,
    maximum !== undefined && `At most ${maximum}.`,
    pattern !== undefined && `Must match \`${pattern}\`.`,
  ].filter((limit) => limit !== false);
}

function optionDocs(options: Options, required: readonly string[] = []): OptionDocs {
  return Object.fromEntries(Object.entries(options).map(([name, option]): [string, OptionDoc] => {
    const inner = option.items ?? option;
    return [name, {
      description: [...(option.description ? [option.description] : []), ...limitsOf(option)],
      type: typeOf(option),
      elements: option.items && typeOf(option.items),
      required: required.includes(name) || undefined,
      default: option.default === Infinity ? 'no limit' : option.default,
      choices: option.enum ?? inner.enum,
      aliases: option.aliases,
      no_log: option.secret || undefined,
      suboptions: inner.properties && optionDocs(inner.properties, inner.required),
    }];
  }));
}

function notesOf(schema: Schema): string[] {
  const listed = (names: readonly string[] = []): string => names.map((name) => `\`${name}\``).join(', ');
  return [
    ...(schema.mutuallyExclusive ?? []).map((names) => `Give at most one of ${listed(names)}.`),
    ...(schema.requiredOneOf ?? []).map((names) => `Give at least one of ${listed(names)}.`),
    ...(schema.requiredTogether ?? []).map((names) => `Give all or none of ${listed(names)}.`),
    ...(schema.requiredIf ?? []).map(({ option, value, requires, any }) =>
      `\`${option}: ${String(value)}\` needs ${any ? 'one of ' : ''}${listed(requires)}.`),
    ...Object.entries(schema.requiredBy ?? {}).map(([name, needs]) => `\`${name}\` needs ${listed(needs)}.`),
    schema.freeForm !== undefined && `Text after the module's name is \`${schema.freeForm}\`.`,
    schema.variadic === true && 'It takes further positional arguments.',
    schema.openEnded === true && 'It takes further options of any name.',
    schema.checkMode === false && 'It is skipped in check mode.',
    schema.onController === true && 'It runs on the controller.',
  ].filter((note) => note !== false);
}

export function pluginDoc(schema: Schema, fullName: string, filename?: string): PluginDoc {
  return {
    doc: {
      name: schema.name,
      plugin_name: fullName,
      collection: fullName.split('.').slice(0, -1).slice(0, 2).join('.'),
      filename,
      short_description: schema.summary ?? '',
      description: schema.description?.trim().split(/\n\s*\n/) ?? [],
      aliases: schema.aliases,
      options: optionDocs(schema.options ?? {}, schema.required),
      notes: notesOf(schema),
    },
    examples: schema.examples?.trim() ?? '',
    return: Object.fromEntries(Object.entries(schema.returns ?? {}).map(([key, text]) => [key, { description: [text] }])),
  };
}

/** Options and their suboptions in one list, the latter as `outer.inner`. */
export function flatOptions(options: OptionDocs, prefix = ''): [string, OptionDoc][] {
  return Object.entries(options).flatMap(([name, option]): [string, OptionDoc][] =>
    [[prefix + name, option], ...flatOptions(option.suboptions ?? {}, `${prefix}${name}.`)]);
}

export function typeLabel({ type, elements }: OptionDoc): string {
  return elements ? `${type} of ${elements}` : type;
}

/** The description, then all else that there is to say of an option but its type. */
export function optionSentences(option: OptionDoc): string[] {
  const shown = (value: unknown): string => `\`${typeof value === 'string' && /^\S+$/.test(value) ? value : JSON.stringify(value)}\``;
  return [
    ...option.description,
    option.choices && `One of ${option.choices.map(shown).join(', ')}.`,
    option.default !== undefined && `Default: ${shown(option.default)}.`,
    option.aliases && `Also named ${option.aliases.map(shown).join(', ')}.`,
    option.no_log && 'Secret.',
  ].filter((sentence) => typeof sentence === 'string');
}
