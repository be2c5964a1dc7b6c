import type { Origin } from '../errors/errors.ts';
import type { Dict, Value } from '../values/value.ts';

export type Dialect = 'current' | 'classic';

/** The variables that a template sees. A value may be, or hold, a `Deferred`. It is never changed in place. */
export interface Scope {
  get(name: string): Value | undefined;
  names(): Iterable<string>;
}

/** Jinja's environment options, as the `template` module and the `#jinja2:` header set them. */
export interface Syntax {
  block_start_string?: string;
  block_end_string?: string;
  variable_start_string?: string;
  variable_end_string?: string;
  comment_start_string?: string;
  comment_end_string?: string;
  line_statement_prefix?: string | null;
  line_comment_prefix?: string | null;
  trim_blocks?: boolean;
  lstrip_blocks?: boolean;
  newline_sequence?: string;
  keep_trailing_newline?: boolean;
}

export interface RenderOptions {
  readonly syntax?: Syntax;
  /** Variables on top of the scope. */
  readonly variables?: Dict;
  /** Folders for `include`, `import` and `extends`. */
  readonly searchPath?: readonly string[];
  /** In `classic`, text that spells a list or dict becomes one. */
  readonly convertData?: boolean;
}

/** The controller, as seen from one task on one host. */
export interface Surroundings {
  /** Ansible's `ansible_search_path`. */
  readonly searchPath: readonly string[];
  /** The folder of the running playbook. */
  readonly baseDirectory: string;
  /** Looks for a file or folder as Ansible does, in `subfolder` (`files`, `templates`, `vars`) and beside it. */
  findFile(subfolder: string, name: string): string | undefined;
  /** Every path that `findFile` tries, in order. */
  candidates(subfolder: string, name: string): string[];
  /** A file on the controller, decrypted if it is a vault. */
  readFile(path: string): Buffer;
  /** The run's working directory and environment, which need not be the process's. */
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** A setting, by Ansible's name for it. */
  setting(name: string): Value | undefined;
  /** Where a setting's value came from: `default`, `env: NAME` or the file's path. */
  settingSource?(name: string): string | undefined;
  /** An entry of ansible.cfg, for the settings of plugins. */
  configEntry?(section: string, key: string): string | undefined;
  /** The names of the inventory hosts that match a pattern. */
  matchHosts(pattern: string): string[];
  /** Has the text masked wherever the run prints it. */
  markSecret(text: string): void;
  warn(message: string): void;
  /** The task has `ignore_errors: true`, so 2.20 runs its playbook even if it refuses the template. */
  readonly ignoresErrors?: boolean;
  /** Called before any lookup runs, with its name less `ansible.builtin.`. It may throw to refuse it. */
  beforeLookup?(name: string): void;
  /** Called before anything else that must happen once and in its turn, such as a warning. It may throw to put that off. */
  beforeEffect?(): void;
}

/** What a filter, test or lookup may ask of the template that calls it. */
export interface TemplateContext {
  readonly dialect: Dialect;
  readonly surroundings: Surroundings;
  /** A variable with its templates evaluated; those in a list or dict wait until they are read. */
  variable(name: string): Value | undefined;
  variableNames(): Iterable<string>;
  /** `value[key]` or `value.key`, as a template would read it. The result may be `Undefined`. */
  item(value: Value, key: Value): Value;
  filter(name: string, input: Value, positional?: Value[], keywords?: Dict): Value;
  test(name: string, input: Value, positional?: Value[], keywords?: Dict): boolean;
  /** Whether a filter or test of this name exists. */
  has(kind: 'filter' | 'test', name: string): boolean;
  /** A lookup's results, as `query` and `with_*` get them. */
  query(name: string, terms: Value[], keywords?: Dict): Value[];
  /** Renders a template file on the controller, with `ansible_managed` and the `template_*` variables. */
  renderFile(path: string, options?: RenderOptions): Value;
}

/** A filter or a test. */
export interface TemplateFunction {
  /** Without this, an undefined argument makes the result undefined and the function is not called. */
  readonly acceptsUndefined?: boolean;
  /** Its input may be an `OpenedVault` in place of a string. */
  readonly seesVaults?: boolean;
  call(input: Value, positional: Value[], keywords: Dict | undefined, context: TemplateContext): Value;
}

export interface LookupFunction {
  readonly acceptsUndefined?: boolean;
  call(terms: Value[], keywords: Dict | undefined, context: TemplateContext): Value[];
}

/** Finds plugins by short or full name. */
export interface TemplatePlugins {
  filter(name: string): TemplateFunction | undefined;
  test(name: string): TemplateFunction | undefined;
  lookup(name: string): LookupFunction | undefined;
  names(kind: 'filter' | 'test' | 'lookup'): Iterable<string>;
}

/** A name that a template mentions, found without running it. */
export interface Mention {
  readonly kind: 'variable' | 'filter' | 'test' | 'lookup' | 'template';
  readonly name: string;
  readonly origin: Origin | undefined;
  /** A variable that goes straight into `default` or `is defined`, or a filter or test inside a branch. */
  readonly guarded: boolean;
}
