import { formatOrigin } from '../diagnostics.ts';
import type { Display } from '../display.ts';
import { type FailureGroup, Failures } from '../failures.ts';
import type { Output, OutputContext } from '../output.ts';
import { outputFlag } from '../results.ts';
import { Progress } from './progress.ts';
import type { StatusLine } from './status-line.ts';

/** A run that ends sooner needs no status line, and is spared loading it. */
const STATUS_DELAY_MILLISECONDS = 400;
const MOST_GROUPS = 10;
const MOST_HOSTS = 12;

function showFailures(display: Display, groups: readonly FailureGroup[]): void {
  display.banner('FAILURES BY CAUSE');
  for (const { task, status, cause, hosts } of groups.slice(0, MOST_GROUPS)) {
    const head = `${hosts.length} ${hosts.length === 1 ? 'host' : 'hosts'} ${status} at [${task.name}]`;
    const place = task.origin?.line ? ` ${formatOrigin({ ...task.origin, column: undefined })}` : '';
    const names = hosts.toSorted(new Intl.Collator('en', { numeric: true }).compare).slice(0, MOST_HOSTS);
    display.spans([
      [head, status === 'failed' ? 'COLOR_ERROR' : 'COLOR_UNREACHABLE'],
      [place, 'COLOR_DEBUG'],
    ]);
    display.line(`  ${cause}\n  ${names.join(', ')}${hosts.length > MOST_HOSTS ? ` and ${hosts.length - MOST_HOSTS} more` : ''}\n\n`);
  }
  if (groups.length > MOST_GROUPS) display.line(`Causes not shown: ${groups.length - MOST_GROUPS}. --report lists them all.\n\n`);
}

/** What only a terminal gets: a status line while the run lasts, and its failures at the end. */
export function screenOutput({ config, display }: OutputContext): Output {
  const { TERM: type, CI: isCi, XTERM_VERSION: isXterm } = config.env;
  const [progress, failures] = [new Progress(), new Failures()];
  let status: Promise<StatusLine> | undefined;
  const showStatus = async () => {
    const { StatusLine } = await import('./status-line.ts');
    return new StatusLine(display, () => progress.describe(), type !== 'linux' && !isXterm);
  };
  const wanted = outputFlag(config, 'status_line', 'TSIBLE_STATUS_LINE') ?? (type !== 'dumb' && !isCi);
  const screen = display.terminal;
  const start = () => (wanted ? (status ??= showStatus()) : undefined);
  const timer = setTimeout(() => void start(), STATUS_DELAY_MILLISECONDS).unref();
  // A question that comes before the line must keep it away too.
  screen.yieldTo = async (question) => (await start())?.yieldTo(question) ?? question();

  return {
    handle(event) {
      if (event.type === 'result' && failures.record(event)) progress.failed.add(event.host);
      progress.handle(event);
    },
    async close() {
      clearTimeout(timer);
      delete screen.yieldTo;
      (await status)?.close();
      if (failures.groups.length > 0) showFailures(display, failures.groups);
    },
  };
}
