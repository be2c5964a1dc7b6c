import type { Outcome, Status } from '../../engine/events.ts';
import { formatJson } from '../../values/json.ts';
import { str } from '../../values/text.ts';
import type { Colour } from '../display.ts';
import type { Output, OutputContext } from '../output.ts';
import { ResultFormat, shownResult } from '../results.ts';
import { showFailure } from './default.ts';

const STATES: Record<Status, readonly [word: string, colour: Colour]> = {
  ok: ['SUCCESS', 'COLOR_OK'],
  changed: ['CHANGED', 'COLOR_CHANGED'],
  skipped: ['SKIPPED', 'COLOR_SKIP'],
  failed: ['FAILED!', 'COLOR_ERROR'],
  unreachable: ['UNREACHABLE!', 'COLOR_UNREACHABLE'],
};

/** The start of the line for a command, whose output is shown in place of its result. */
function commandHead({ task, host, status, result }: Outcome): string | undefined {
  if (!/^ansible\.builtin\.(command|shell|raw)$/.test(task.resolvedAction) || status === 'unreachable') return undefined;
  if (result.has('ansible_job_id') && status !== 'failed') return undefined;
  return `${host} | ${STATES[status][0].replace('!', '')} | rc=${str(result.get('rc') ?? -1n)}`;
}

function field({ result }: Outcome, key: string): string {
  return str(result.get(key) ?? '');
}

/** The text of an ad hoc command. */
export function minimalOutput(context: OutputContext): Output {
  const { display } = context;
  const format = new ResultFormat(context);
  return {
    handle(event) {
      const spans = event.type === 'diff' ? format.diffs(event.diffs) : [];
      if (spans.length > 0) display.spans(spans);
      if (event.type !== 'result') return;
      const [word, colour] = STATES[event.status];
      if (event.status === 'skipped') return display.line(`${event.host} | ${word}`, colour);
      if (event.status === 'failed' || event.status === 'unreachable') showFailure(display, event, 'stdout');
      const head = commandHead(event);
      if (head) display.line(`${head} >>\n${field(event, 'stdout')}${field(event, 'stderr')}${field(event, 'msg')}\n`, colour);
      else display.line(`${event.host} | ${word} => ${format.result(event, true)}`, colour);
    },
  };
}

export function onelineOutput({ display }: OutputContext): Output {
  const describe = (outcome: Outcome): string => {
    const start = `${outcome.host} | ${STATES[outcome.status][0]}`;
    if (outcome.status === 'skipped') return start;
    const flat = (key: string) => field(outcome, key).replaceAll('\n', '\\n').replaceAll('\r', '\\r');
    if (outcome.status === 'unreachable') return `${start}: ${flat('msg')}`;
    const head = commandHead(outcome);
    if (head) return `${head} | (stdout) ${flat('stdout')}${flat('stderr') && ` (stderr) ${flat('stderr')}`}`;
    const shown = shownResult(outcome, display.verbosity);
    return `${start} => ${formatJson(shown, { indent: outcome.verbose ? 4 : 0, sortKeys: true, ensureAscii: false }).replaceAll('\n', '')}`;
  };
  return {
    handle(event) {
      if (event.type === 'result') display.line(describe(event), STATES[event.status][1]);
    },
  };
}
