import type { Config } from '../config/config.ts';
import type { Outcome } from '../engine/events.ts';
import { OptionsError } from '../errors/errors.ts';
import { toBoolean } from '../values/convert.ts';
import { formatJson } from '../values/json.ts';
import type { Dict, Value } from '../values/value.ts';
import { formatYaml } from '../yaml/format-yaml.ts';
import { formatDiffs } from './diffs.ts';
import type { Span } from './display.ts';
import { isDebug, type OutputContext } from './output.ts';

const NEVER_SHOWN = new Set<Value>(['failed', 'skipped', 'exception', 'warnings', 'deprecations']);
const SHOWN_FROM_VVV = new Set<Value>(['invocation', 'diff']);
const HIDDEN_IN_DEBUG = new Set<Value>(['changed', 'invocation', 'skip_reason', 'ansible_loop_var', 'ansible_index_var', 'ansible_loop']);

/** A boolean under `[defaults]`, or in the variable of the same name. */
export function outputFlag(config: Config, key: string, variable = `ANSIBLE_${key.toUpperCase()}`): boolean | undefined {
  const text = config.option('defaults', key, variable);
  return text === undefined ? undefined : (toBoolean(text) ?? false);
}

/** A result without the keys that only the engine needs. */
export function shownResult({ result }: Pick<Outcome, 'result'>, verbosity: number): Dict {
  const shown: Dict = new Map();
  for (const [key, value] of result) {
    if (NEVER_SHOWN.has(key) || (verbosity < 3 && SHOWN_FROM_VVV.has(key))) continue;
    if (typeof key !== 'string' || !key.startsWith('_ansible_')) shown.set(key, value);
  }
  return shown;
}

/** `debug` shows only what it was asked to. */
function debugResult(result: Dict): Dict {
  return new Map([...result].filter(([key]) => (result.has('msg') ? key === 'msg' : !HIDDEN_IN_DEBUG.has(key))));
}

/** Prints results as the `callback_result_format` settings ask. */
export class ResultFormat {
  readonly #yaml: boolean;
  readonly #pretty: boolean | undefined;
  readonly #indent: number;
  readonly #verbosity: number;
  readonly #diffContext: number;

  constructor({ config, display }: OutputContext, forced?: 'yaml' | 'json') {
    const format = forced ?? config.option('defaults', 'callback_result_format', 'ANSIBLE_CALLBACK_RESULT_FORMAT') ?? 'json';
    if (format !== 'json' && format !== 'yaml') throw new OptionsError(`callback_result_format must be json or yaml, not '${format}'.`);
    this.#yaml = format === 'yaml';
    this.#pretty = outputFlag(config, 'callback_format_pretty');
    this.#indent = Number(config.option('defaults', 'callback_result_indentation', 'ANSIBLE_CALLBACK_RESULT_INDENTATION')) || 4;
    this.#verbosity = display.verbosity;
    this.#diffContext = config.get('DIFF_CONTEXT');
  }

  result(outcome: Pick<Outcome, 'task' | 'result' | 'verbose'>, spread = false): string {
    const shown = shownResult(outcome, this.#verbosity);
    return this.data(isDebug(outcome.task) ? debugResult(shown) : shown, spread || outcome.verbose);
  }

  /** `spread` puts JSON on several lines. */
  data(data: Dict, spread: boolean, width = this.#indent): string {
    if (!this.#yaml) {
      const indent = (this.#pretty ?? (spread || this.#verbosity > 2)) ? width : undefined;
      return formatJson(data, { indent, sortKeys: true, ensureAscii: false });
    }
    const shown = new Map(data);
    for (const stream of ['stdout', 'stderr']) {
      if (this.#pretty !== false && shown.has(stream) && shown.has(`${stream}_lines`)) shown.set(`${stream}_lines`, '<omitted>');
    }
    return `\n${this.#toYaml(shown).replace(/^(?=.)/gm, ' '.repeat(width))}`;
  }

  diffs(diffs: readonly Dict[]): Span[] {
    const serialize = (data: Value) =>
      this.#yaml ? this.#toYaml(data).replace(/^(?=.)/gm, '    ') : formatJson(data, { indent: 4, sortKeys: true });
    return formatDiffs(diffs, this.#diffContext, (data) => `${serialize(data)}\n`);
  }

  #toYaml(data: Value): string {
    return formatYaml(data, { indent: this.#indent, allowUnicode: true, literalBlocks: this.#pretty !== false });
  }
}
