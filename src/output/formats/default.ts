import { basename } from 'node:path';
import type { Outcome, PlayInfo, RunEvent, TaskInfo } from '../../engine/events.ts';
import { truthy } from '../../values/compare.ts';
import { str } from '../../values/text.ts';
import type { Display } from '../display.ts';
import { argumentsOf, type EventOf, hostLabel, isDebug, isInclude, type Output, type OutputContext } from '../output.ts';
import { outputFlag, ResultFormat, shownResult } from '../results.ts';
import type { Stream } from '../terminal.ts';
import { showCustomStats, showRecap } from './recap.ts';

/** Says why a task failed and where it is. Under `no_log` there is nothing that may be said. */
export function showFailure(display: Display, { task, host, result, error }: Outcome, stream: Stream): void {
  if (task.noLog || result.has('censored')) return;
  const cause = error ?? { message: str(result.get('msg') ?? 'Unknown error.') };
  const diagnostic = cause.message.startsWith('Task failed')
    ? { origin: task.origin, ...cause }
    : { message: 'Task failed.', origin: task.origin, cause };
  display.error(diagnostic, { host, stream, loggable: true });
}

/** The text of `ansible-playbook`. */
export class DefaultOutput implements Output {
  readonly #context: OutputContext;
  readonly #display: Display;
  readonly #format: ResultFormat;
  readonly #shows: Record<'ok' | 'skipped' | 'checkMode' | 'hostStart' | 'pathOnFailure', boolean>;
  readonly #failureStream: Stream;
  #lockstep = true;
  #lastBanner: number | undefined;

  constructor(context: OutputContext, format?: 'yaml') {
    const { config } = context;
    this.#context = context;
    this.#display = context.display;
    this.#format = new ResultFormat(context, format);
    this.#failureStream = outputFlag(config, 'display_failed_stderr') ? 'stderr' : 'stdout';
    this.#shows = {
      ok: outputFlag(config, 'display_ok_hosts') ?? true,
      skipped: config.get('DISPLAY_SKIPPED_HOSTS'),
      checkMode: outputFlag(config, 'check_mode_markers') ?? false,
      hostStart: outputFlag(config, 'show_per_host_start') ?? false,
      pathOnFailure: outputFlag(config, 'show_task_path_on_failure') ?? false,
    };
  }

  handle(event: RunEvent): void {
    const display = this.#display;
    switch (event.type) {
      case 'playbook-start':
        if (display.verbosity > 1) display.banner(`PLAYBOOK: ${basename(event.file)}`);
        this.#markDryRun();
        return display.verbose(`${event.plays} plays in ${event.file}`, 2);
      case 'play-start':
        return this.#play(event.play);
      case 'no-hosts-matched':
        return display.line('skipping: no hosts matched', 'COLOR_SKIP');
      case 'no-hosts-remaining':
        return display.banner('NO MORE HOSTS LEFT');
      case 'task-start':
        // Otherwise the banner waits for a result to show.
        if (this.#lockstep && this.#shows.ok && this.#shows.skipped) this.#banner(event.task);
        return;
      case 'host-start':
        if (this.#shows.hostStart) display.line(` [started TASK: ${event.task.name} on ${event.host}]`, 'COLOR_OK');
        return;
      case 'item':
        return this.#item(event);
      case 'result':
        return this.#result(event);
      case 'retry': {
        const isShown = display.verbosity > 2 || event.verbose;
        const detail = isShown ? `Result was: ${this.#format.data(shownResult(event, display.verbosity), event.verbose)}` : '';
        return display.line(
          `FAILED - RETRYING: [${hostLabel(event)}]: ${event.task.name} (${event.left} retries left).${detail}`,
          'COLOR_DEBUG',
        );
      }
      case 'diff':
        return this.#diff(event);
      case 'async':
        return this.#job(event);
      case 'include': {
        const label = event.label !== undefined && truthy(event.label) ? ` => (item=${str(event.label)})` : '';
        return display.line(`included: ${event.name} for ${event.hosts.join(', ')}${label}`, 'COLOR_INCLUDED');
      }
      case 'notify':
        return display.verbose(`NOTIFIED HANDLER ${event.handler.name} for ${event.host}`, 2);
      case 'stats':
        showRecap(display, event.hosts);
        if (this.#context.config.get('SHOW_CUSTOM_STATS')) showCustomStats(display, event.custom, this.#format);
        return this.#markDryRun();
      default:
    }
  }

  #markDryRun(): void {
    if (this.#context.check && this.#shows.checkMode) this.#display.banner('DRY RUN');
  }

  #checkMark({ checkMode }: PlayInfo | TaskInfo): string {
    return checkMode && this.#shows.checkMode ? ' [CHECK MODE]' : '';
  }

  #play(play: PlayInfo): void {
    this.#lockstep = !/(^|\.)(free|host_pinned)$/.test(play.strategy);
    const name = play.name.trim();
    this.#display.banner(`PLAY${name ? ` [${name}]` : ''}${this.#checkMark(play)}`);
  }

  #banner(task: TaskInfo): void {
    const withArguments = !task.noLog && this.#context.config.get('DISPLAY_ARGS_TO_STDOUT');
    const args = withArguments ? ` ${argumentsOf(task)}` : '';
    this.#display.banner(`${task.handler ? 'RUNNING HANDLER' : 'TASK'} [${task.name.trim()}${args}]${this.#checkMark(task)}`);
    if (this.#display.verbosity >= 2) this.#path(task);
    this.#lastBanner = task.id;
  }

  #ensureBanner(task: TaskInfo): void {
    if (this.#lastBanner !== task.id) this.#banner(task);
  }

  #path({ origin }: TaskInfo): void {
    if (origin) this.#display.line(`task path: ${origin.file}:${origin.line}`, 'COLOR_DEBUG');
  }

  #detail(outcome: Outcome): string {
    return (this.#display.verbosity > 0 || outcome.verbose) && !outcome.quiet ? ` => ${this.#format.result(outcome)}` : '';
  }

  #hidden({ status }: Outcome): boolean {
    return (status === 'ok' || status === 'skipped') && !this.#shows[status];
  }

  #success(outcome: Outcome, item: string): void {
    const colour = outcome.status === 'ok' ? 'COLOR_OK' : 'COLOR_CHANGED';
    this.#display.line(`${outcome.status}: [${hostLabel(outcome)}]${item}${this.#detail(outcome)}`, colour);
  }

  #item(event: EventOf<'item'>): void {
    const succeeded = event.status === 'ok' || event.status === 'changed';
    if (this.#hidden(event) || (succeeded && isInclude(event.task))) return;
    this.#ensureBanner(event.task);
    const item = `(item=${str(event.label)})`;
    if (succeeded) return this.#success(event, ` => ${item}`);
    if (event.status === 'skipped') return this.#display.line(`skipping: [${event.host}] => ${item} ${this.#detail(event)}`, 'COLOR_SKIP');
    showFailure(this.#display, event, this.#failureStream);
    this.#display.line(`failed: [${hostLabel(event)}] ${item} => ${this.#format.result(event)}`, 'COLOR_ERROR', this.#failureStream);
  }

  #result(event: EventOf<'result'>): void {
    const { status, task } = event;
    const itemised = event.loop && event.result.has('results');
    if (status === 'ok' && isInclude(task)) return this.#ensureBanner(task);
    if (this.#hidden(event)) return;
    this.#ensureBanner(task);
    if (status === 'skipped') {
      const result = itemised ? new Map([...event.result].filter(([key]) => key !== 'results')) : event.result;
      return this.#display.line(`skipping: [${event.host}]${this.#detail({ ...event, result })}`, 'COLOR_SKIP');
    }
    if (status === 'ok' || status === 'changed') return itemised ? undefined : this.#success(event, '');

    if (!itemised || status === 'unreachable' || isDebug(task)) {
      if (!itemised) showFailure(this.#display, event, this.#failureStream);
      if (this.#shows.pathOnFailure && this.#display.verbosity < 2) this.#path(task);
      const text = `fatal: [${hostLabel(event)}]: ${status.toUpperCase()}! => ${this.#format.result(event)}`;
      this.#display.line(text, status === 'failed' ? 'COLOR_ERROR' : 'COLOR_UNREACHABLE', this.#failureStream);
    }
    if (event.ignored) this.#display.line('...ignoring', 'COLOR_SKIP');
  }

  #diff({ task, diffs }: EventOf<'diff'>): void {
    const spans = this.#format.diffs(diffs);
    if (spans.length === 0) return;
    this.#ensureBanner(task);
    this.#display.spans(spans);
  }

  #job({ state, host, jobId, result }: EventOf<'async'>): void {
    const progress =
      state === 'poll' ? ` started=${str(result.get('started') ?? null)} finished=${str(result.get('finished') ?? null)}` : '';
    this.#display.line(`ASYNC ${state.toUpperCase()} on ${host}: jid=${jobId}${progress}`, 'COLOR_DEBUG');
  }
}
