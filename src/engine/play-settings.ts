import { existsSync } from 'node:fs';
import { ParseError, TsibleError } from '../errors/errors.ts';
import { didYouMean } from '../errors/nearest.ts';
import type { InventoryHost } from '../inventory/inventory.ts';
import type { Play, Task } from '../playbook/model.ts';
import { builtinName } from '../playbook/read-action.ts';
import { readTask } from '../playbook/read-task.ts';
import { locate } from '../values/origins.ts';
import { str } from '../values/text.ts';
import { dict, isDict, type Value } from '../values/value.ts';
import type { PlayHosts, PlayVariables } from '../variables/play-variables.ts';
import { KeywordValues } from './keyword-values.ts';
import type { Project } from './project.ts';

const STRATEGIES = ['linear', 'free', 'host_pinned'] as const;

/** A play's own keywords, evaluated. */
export interface PlaySettings {
  readonly name: string;
  readonly patterns: string[];
  readonly order: string | undefined;
  readonly strategy: (typeof STRATEGIES)[number];
  readonly serial: readonly string[];
  readonly gatherFacts: boolean | undefined;
  readonly forceHandlers: boolean;
  readonly maxFailPercentage: number | undefined;
  /** Checks the play's variables against `validate_argspec`. */
  readonly validation: Task | undefined;
}

function strategyOf(written: string, { keywords, origin }: Play): PlaySettings['strategy'] {
  // Mitogen's strategies differ from Ansible's in speed alone.
  const name = builtinName(written)
    .replace(/^mitogen$/, 'linear')
    .replace(/^mitogen_/, '');
  const known = STRATEGIES.find((strategy) => strategy === name);
  if (known) return known;
  const message = `Invalid play strategy specified: ${written}. The strategies are ${STRATEGIES.join(', ')}.${didYouMean(name, STRATEGIES)}`;
  throw new TsibleError(message, { origin: keywords.get('strategy')?.origin ?? origin });
}

function validationTask(
  { loader, reader, config }: Project,
  play: Play,
  wanted: Value | undefined,
  playName: string | undefined,
): Task | undefined {
  if (!wanted || !play.origin) return undefined;
  const { origin } = play;
  const name = wanted === true ? playName : str(wanted);
  if (!name) throw new ParseError('A play name is required when validate_argspec is True.', { origin });
  const candidates = [...config.get('YAML_FILENAME_EXTENSIONS'), ''].map(
    (extension) => `${origin.file.replace(/\.(ya?ml|json)$/, '')}.meta${extension}`,
  );
  const path = candidates.find((file) => existsSync(file));
  if (!path) throw new ParseError(`A playbook meta file is required. Considered: ${candidates.join(', ')}`, { origin });
  const options = ['argument_specs', name, 'options'].reduce(
    (holder, key) => (isDict(holder) ? (holder.get(key) ?? null) : null),
    loader.load(path),
  );
  if (!isDict(options)) throw new ParseError(`No argument spec named '${name}' in ${path}.`, { origin });
  const args = dict({ argument_spec: options, validate_args_context: dict({ type: 'play', name, argument_spec_name: name, path }) });
  const data = locate(dict({ name: `Validating arguments against arg spec ${name}`, tags: ['always'] }), () => origin);
  return readTask(reader, data, { name: 'ansible.builtin.validate_argument_spec', args, moreArgs: undefined }, play.inherited);
}

/** What a play's own keywords, such as `serial`, see of its hosts. Matching may warn, so it waits until they are read. */
function matchedHosts({ inventory }: Project, play: Play, patterns: readonly string[]): PlayHosts {
  const names = (): string[] => inventory.match(patterns).map((host) => host.name);
  const lists = Object.fromEntries(['all', 'remaining', 'batch'].map((list) => [list, { get: names }]));
  return Object.defineProperties(
    { name: str(play.keywords.get('name')?.value ?? ''), failed: [], admit() {} },
    lists,
  ) as unknown as PlayHosts;
}

export function settingsOf(project: Project, play: Play, variables: PlayVariables): PlaySettings {
  const { config, options } = project;
  const scope = project.variables.scope({ directory: play.directory, play: variables });
  // A faulty vars_files entry stops the run here rather than failing each host.
  scope.readFiles();
  const keywords = new KeywordValues(play.keywords, project.templar(scope));
  const patterns = keywords.texts('hosts');
  variables.hosts = matchedHosts(project, play, patterns);
  const name = keywords.text('name');
  const percentage = keywords.text('max_fail_percentage');
  const maxFailPercentage = percentage === undefined ? undefined : Number(percentage.replace('%', ''));
  if (Number.isNaN(maxFailPercentage))
    throw new ParseError(`max_fail_percentage must be a number, not '${percentage}'.`, { origin: play.origin });
  return {
    name: name || patterns.join(','),
    patterns,
    order: keywords.text('order'),
    strategy: strategyOf(keywords.text('strategy') ?? config.get('DEFAULT_STRATEGY'), play),
    serial: keywords.texts('serial'),
    gatherFacts: keywords.flag('gather_facts'),
    forceHandlers: keywords.flag('force_handlers') ?? (Boolean(options.forceHandlers) || config.get('DEFAULT_FORCE_HANDLERS')),
    maxFailPercentage,
    validation: validationTask(project, play, keywords.value('validate_argspec'), name),
  };
}

/** The hosts in batches, by the play's `serial`. Its last size serves for all that remain. */
export function batchesOf(hosts: readonly InventoryHost[], serial: readonly string[], play: Play): InventoryHost[][] {
  const batches: InventoryHost[][] = [];
  for (let start = 0; start < hosts.length; start += batches.at(-1)!.length) {
    const written = serial[batches.length] ?? serial.at(-1) ?? '0';
    const size = written.endsWith('%') ? Math.trunc((Number(written.slice(0, -1)) / 100) * hosts.length) || 1 : Math.trunc(Number(written));
    if (!/^\s*-?[\d.]+%?\s*$/.test(written))
      throw new ParseError(`serial takes numbers and percentages, not '${written}'.`, { origin: play.keywords.get('serial')?.origin });
    batches.push(hosts.slice(start, size > 0 ? start + size : undefined));
  }
  return batches;
}
