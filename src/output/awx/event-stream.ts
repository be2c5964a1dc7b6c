import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../config/config.ts';
import { messageOf } from '../../errors/errors.ts';
import { formatJson } from '../../values/json.ts';
import { type Dict, dict, type Value } from '../../values/value.ts';
import type { Level, Stream, Terminal } from '../terminal.ts';

export type Fields = Record<string, Value | undefined>;

const MARK = '\x1b[K';
const MARK_WIDTH = 78;
const JOB_IDS = ['job_id', 'ad_hoc_command_id', 'project_update_id'];
const FAILURES = ['runner_on_failed', 'runner_on_async_failed', 'runner_item_on_failed'];
const PARENTS = ['task_uuid', 'play_uuid', 'playbook_uuid'];

/** UTC without a zone, to the microsecond, as Python writes it. */
export function timestamp(milliseconds: number): string {
  return new Date(milliseconds).toISOString().replace('Z', '000');
}

/** Data that the runner picks out of the text, and that a screen does not show: the cursor goes back over each piece. */
function marker(json: string): string {
  const pieces =
    Buffer.from(json)
      .toString('base64')
      .match(new RegExp(`.{1,${MARK_WIDTH}}`, 'g')) ?? [];
  return MARK + pieces.map((piece) => `${piece}\x1b[${piece.length}D`).join('') + MARK;
}

const END = marker('{}');

/**
 * ansible-runner's protocol. An event's data goes to a file, and its text is printed between a marker with its id and an empty one.
 * As a terminal, this makes an event of each text that belongs to none.
 */
export class EventStream implements Terminal {
  /** What every event says of the current playbook, play and task. */
  context: Fields = {};
  readonly #terminal: Terminal;
  readonly #folder: string | undefined;
  readonly #ids: Fields;
  readonly #keepsData: (event: string) => boolean;
  readonly #longestResult: number;
  #isOpen = false;

  constructor(terminal: Terminal, { env }: Config) {
    const isOn = (name: string) => env[name]?.toLowerCase() === 'true';
    const artifacts = env['AWX_ISOLATED_DATA_DIR'];
    this.#terminal = terminal;
    this.#folder = artifacts && join(artifacts, 'job_events');
    if (this.#folder) mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    const given = JOB_IDS.map((key) => [key, env[key.toUpperCase()] ?? ''] as const).filter(([, id]) => /^\d+$/.test(id));
    this.#ids = Object.fromEntries(given.map(([key, id]) => [key, BigInt(id)]));
    this.#keepsData = (event) => !isOn('RUNNER_OMIT_EVENTS') && (!isOn('RUNNER_ONLY_FAILED_EVENTS') || FAILURES.includes(event));
    this.#longestResult = Number(env['MAX_EVENT_RES']) || 700_000;
  }

  get columns(): number | undefined {
    return this.#terminal.columns;
  }

  /** What `show` prints is the event's text. */
  emit(event: string, fields: Fields, show: () => void): void {
    const data = dict({ ...this.context, ...fields, uuid: fields['uuid'] ?? randomUUID() });
    const uuid = data.get('uuid') as string;
    this.#terminal.write('stdout', marker(this.#deliver(uuid, this.#record(event, data))));
    this.#isOpen = true;
    try {
      show();
    } finally {
      this.#isOpen = false;
      this.#terminal.write('stdout', END);
    }
  }

  write(stream: Stream, text: string, level?: Level): void {
    // Without a terminal the runner reads the two streams apart, and text would be parted from its markers.
    if (this.#isOpen) this.#terminal.write('stdout', text);
    else if (!this.context['playbook_uuid']) this.#terminal.write(stream, text);
    else this.emit(level ?? 'verbose', level ? { [level]: true } : {}, () => this.write(stream, text));
  }

  flush(): void {
    this.#terminal.flush();
  }

  #record(event: string, data: Dict): string {
    const uuid = data.get('uuid');
    const parent = PARENTS.map((key) => data.get(key)).find((id) => id && id !== uuid);
    const head = { event, ...this.#ids, pid: BigInt(process.pid), uuid, created: timestamp(Date.now()), parent_uuid: parent };
    const format = () => formatJson(dict({ ...head, event_data: this.#keepsData(event) ? data : dict({}) }));
    if (!data.has('res')) return format();
    try {
      const text = format();
      if (text.length <= this.#longestResult || formatJson(data.get('res')!).length <= this.#longestResult) return text;
      data.set('res', dict({}));
    } catch (error) {
      data.set('res', dict({ msg: `The result cannot be written as JSON: ${messageOf(error)}` }));
    }
    return format();
  }

  /** Gives what the first marker is to hold. Where no file can be left, that is the whole event, which the runner takes too. */
  #deliver(uuid: string, record: string): string {
    if (!this.#folder) return record;
    try {
      writeFileSync(join(this.#folder, `${uuid}-partial.json`), record, { mode: 0o600 });
      return JSON.stringify({ uuid });
    } catch {
      return record;
    }
  }
}
