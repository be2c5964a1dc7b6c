import { randomUUID } from 'node:crypto';
import type { RunEvent, TaskInfo } from '../../engine/events.ts';
import type { EventOf, Output, OutputContext } from '../output.ts';
import { promptFields, resultOf, statsFields, taskFields } from './event-data.ts';
import { EventStream, type Fields, timestamp } from './event-stream.ts';

type JobEvent = readonly [name: string, fields: Fields];

const ITEM_ENDS = { ok: 'ok', changed: 'ok', skipped: 'skipped', failed: 'failed', unreachable: 'failed' };

/** The ids of plays or of tasks. One that starts again, as under `serial`, gets a number after its id. */
class Identities {
  readonly #known = new Map<number, { readonly uuid: string; starts: number }>();

  of(id: number): string {
    if (!this.#known.has(id)) this.#known.set(id, { uuid: randomUUID(), starts: 0 });
    return this.#known.get(id)!.uuid;
  }

  start(id: number): string {
    const uuid = this.of(id);
    const starts = ++this.#known.get(id)!.starts;
    return starts === 1 ? uuid : `${uuid}_${starts}`;
  }
}

class JobEvents implements Output {
  readonly #text: Output;
  readonly #stream: EventStream;
  readonly #isAdHoc: boolean;
  readonly #withArguments: boolean;
  readonly #plays = new Identities();
  readonly #tasks = new Identities();
  readonly #hostStarts = new Map<string, number>();
  #playbook: Fields = {};
  #play: Fields = {};
  /** Waits for the result that it belongs to. */
  #diff: EventOf<'diff'> | undefined;

  constructor({ config, display }: OutputContext, text: Output) {
    this.#text = text;
    display.terminal = this.#stream = new EventStream(display.terminal, config);
    this.#isAdHoc = Boolean(config.env['AD_HOC_COMMAND_ID']);
    this.#withArguments = config.get('DISPLAY_ARGS_TO_STDOUT');
  }

  handle(event: RunEvent): void {
    if (event.type === 'diff') return void (this.#diff = event);
    if (event.type === 'item' || event.type === 'result') this.#reportDiff(event);
    const translated = this.#translate(event);
    if (translated) this.#stream.emit(...translated, () => this.#text.handle(event));
    else if (!this.#isAdHoc || (event.type !== 'play-start' && event.type !== 'task-start')) this.#text.handle(event);
  }

  close: Output['close'] = (fault) => this.#text.close?.(fault);

  #translate(event: RunEvent): JobEvent | undefined {
    switch (event.type) {
      case 'playbook-start':
        this.#stream.context = this.#playbook = this.#play = { playbook: event.file, playbook_uuid: randomUUID() };
        return ['playbook_on_start', { uuid: this.#playbook['playbook_uuid'] }];
      case 'vars-prompt':
        return ['playbook_on_vars_prompt', promptFields(event)];
      case 'play-start':
        return this.#isAdHoc ? undefined : this.#startPlay(event);
      case 'no-hosts-matched':
      case 'no-hosts-remaining':
        return [`playbook_on_${event.type.replaceAll('-', '_')}`, {}];
      case 'task-start': {
        const { id, name, handler } = event.task;
        this.#stream.context = { ...this.#play, ...this.#task(event.task) };
        return this.#isAdHoc ? undefined : ['playbook_on_task_start', { name, is_conditional: handler, uuid: this.#tasks.start(id) }];
      }
      case 'host-start':
        this.#hostStarts.set(event.host, Date.now());
        return ['runner_on_start', this.#onHost(event)];
      case 'item':
        return [`runner_item_on_${ITEM_ENDS[event.status]}`, { ...this.#onHost(event), res: resultOf(event) }];
      case 'retry':
        return ['runner_retry', { ...this.#onHost(event), res: resultOf(event) }];
      case 'async':
        return [`runner_on_async_${event.state}`, { ...this.#onHost(event), res: resultOf(event), jid: event.jobId }];
      case 'result':
        return this.#result(event);
      case 'include':
        return ['playbook_on_include', { included_file: event.name }];
      case 'notify':
        return ['playbook_on_notify', { host: event.host, handler: event.handler.name }];
      case 'stats':
        this.#stream.context = this.#playbook;
        return ['playbook_on_stats', statsFields(event)];
      default:
        return undefined;
    }
  }

  #task(task: TaskInfo): Fields {
    return taskFields(task, this.#tasks.of(task.id), this.#withArguments);
  }

  #onHost({ task, host }: { task: TaskInfo; host: string }): Fields {
    return { ...this.#task(task), host };
  }

  #startPlay({ play: { id, name, pattern } }: EventOf<'play-start'>): JobEvent {
    const [uuid, title] = [this.#plays.start(id), name.trim() || pattern];
    this.#stream.context = this.#play = { ...this.#playbook, play: title, play_uuid: uuid, play_pattern: pattern };
    return ['playbook_on_play_start', { name: title, pattern, uuid }];
  }

  #result(event: EventOf<'result'>): JobEvent {
    const { status, host, task } = event;
    const [start, end] = [this.#hostStarts.get(host), Date.now()];
    const times = start && { start: timestamp(start), end: timestamp(end), duration: (end - start) / 1000 };
    return [
      `runner_on_${status === 'changed' ? 'ok' : status}`,
      {
        ...this.#onHost(event),
        ...(times || { start: null, end: null, duration: null }),
        remote_addr: host,
        res: status === 'skipped' ? undefined : resultOf(event),
        ignore_errors: status === 'failed' ? event.ignored || null : undefined,
        event_loop: status === 'unreachable' ? undefined : (task.loopWith ?? null),
      },
    ];
  }

  /** In diff mode, Ansible reports a diff for every item that succeeds, even where there is none. */
  #reportDiff(event: EventOf<'item' | 'result'>): void {
    const [diff, { status, result, diffMode }] = [this.#diff, event];
    this.#diff = undefined;
    const isDue = diffMode && (status === 'ok' || status === 'changed') && (event.type === 'item' || result.has('diff'));
    if (!diff && !isDue) return;
    const fields = { ...this.#onHost(event), diff: result.get('diff') ?? null };
    this.#stream.emit('runner_on_file_diff', fields, () => diff && this.#text.handle(diff));
  }
}

/** The events of ansible-runner's `awx_display` callback, each with the text that another output gives it. */
export function jobEventsOutput(context: OutputContext, text: Output): Output {
  return new JobEvents(context, text);
}
