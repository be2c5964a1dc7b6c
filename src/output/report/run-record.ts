import type { HostStats, RunEvent, TaskInfo } from '../../engine/events.ts';
import { formatOrigin } from '../diagnostics.ts';
import { Failures, shortened } from '../failures.ts';
import type { EventOf, OutputContext } from '../output.ts';
import { ResultFormat } from '../results.ts';

const LONGEST_TEXT = 50_000;
/** The characters of results and diffs that a page holds in all. */
const TEXT_BUDGET = 50_000_000;
/** Hosts seldom join a row this long after it began, and each open one holds their names. */
const OPEN_ROWS = 100;
/** In rising order of concern. The page knows them by their position. */
const STATES = ['skipped', 'ok', 'changed', 'ignored', 'rescued', 'unfinished', 'unreachable', 'failed'] as const;

/** One task in one batch of a play. Hosts are numbers, and times are milliseconds into the run. */
interface Row {
  readonly name: string;
  readonly play: string;
  readonly place: string;
  readonly start: number;
  end: number;
  /** For each host in turn: the host, its state and how long it took. */
  readonly cells: number[];
  /** Pairs of a host and a text. */
  readonly results: [number, number][];
  readonly diffs: [number, number][];
}

/** Gives each distinct text a number, since most hosts say the same. */
class Numbering extends Map<string, number> {
  numberOf(text: string): number {
    if (!this.has(text)) this.set(text, this.size);
    return this.get(text)!;
  }
}

const placeOf = ({ origin }: TaskInfo) => (origin?.line ? formatOrigin({ ...origin, column: undefined }) : '');

/** What the report says of a run. Of results it keeps only failures: a `debug` task's may show a secret. */
export class RunRecord {
  readonly #format: ResultFormat;
  readonly #check: boolean;
  readonly #started = new Date();
  readonly #began = performance.now();
  readonly #playbooks: string[] = [];
  readonly #hosts = new Numbering();
  readonly #texts = new Numbering();
  readonly #rows: Row[] = [];
  /** By task, with the hosts that have been there. */
  readonly #current = new Map<number, { readonly row: Row; readonly visitors: Set<string> }>();
  readonly #running = new Map<string, { readonly row: Row; readonly since: number }>();
  readonly #failures = new Failures();
  #budget = TEXT_BUDGET;
  #play = '';
  #stats: ReadonlyMap<string, HostStats> = new Map();

  constructor(context: OutputContext) {
    this.#format = new ResultFormat(context, 'yaml');
    this.#check = context.check;
  }

  handle(event: RunEvent): void {
    if (event.type === 'playbook-start') this.#playbooks.push(event.file);
    else if (event.type === 'stats') this.#stats = event.hosts;
    else if (event.type === 'host-start') this.#start(event);
    else if (event.type === 'result') this.#finish(event);
    else if (event.type === 'diff') {
      const text = this.#format
        .diffs(event.diffs)
        .map((span) => (typeof span === 'string' ? span : span[0]))
        .join('');
      if (text) this.#running.get(event.host)?.row.diffs.push(this.#note(event.host, text));
    } else if (event.type === 'play-start') {
      this.#play = event.play.name;
      this.#current.clear();
      for (const host of event.play.hosts) this.#hosts.numberOf(host);
    }
  }

  /** Ends the record. `fault` is what cut the run short. */
  finish(fault: string | undefined): object {
    for (const host of this.#running.keys()) this.#settle(host, 'unfinished');
    const failures = this.#failures.groups.map(({ task, hosts, ...rest }) => {
      return { ...rest, name: task.name, place: placeOf(task), hosts: hosts.map((host) => this.#hosts.numberOf(host)) };
    });
    const failed = failures.length > 0 || [...this.#stats.values()].some((stats) => stats.failed + stats.unreachable > 0);
    return {
      playbooks: this.#playbooks,
      started: this.#started.toISOString(),
      duration: this.#now(),
      check: this.#check,
      ending: fault !== undefined ? 'stopped' : failed ? 'failed' : 'succeeded',
      fault,
      states: STATES,
      hosts: [...this.#hosts.keys()],
      texts: [...this.#texts.keys()],
      rows: this.#rows,
      failures,
    };
  }

  #now(): number {
    return Math.round(performance.now() - this.#began);
  }

  #note(host: string, whole: string): [number, number] {
    let text = shortened(whole.trimEnd(), LONGEST_TEXT);
    if (!this.#texts.has(text) && (this.#budget -= text.length) < 0) text = 'Left out, to keep the report small enough to open.';
    return [this.#hosts.numberOf(host), this.#texts.numberOf(text)];
  }

  /** A host that comes to a task again, as it may to a handler, opens a new row. */
  #start({ task, host }: { task: TaskInfo; host: string }): void {
    const since = this.#now();
    let current = this.#current.get(task.id);
    if (!current || current.visitors.has(host)) {
      const row = { name: task.name, play: this.#play, place: placeOf(task), start: since, end: since, cells: [], results: [], diffs: [] };
      this.#rows.push(row);
      if (this.#running.size === 0 && this.#current.size > OPEN_ROWS) this.#current.clear();
      this.#current.set(task.id, (current = { row, visitors: new Set() }));
    }
    current.visitors.add(host);
    this.#running.set(host, { row: current.row, since });
  }

  #finish(event: EventOf<'result'>): void {
    const { host, status } = event;
    if (!this.#running.has(host)) this.#start(event);
    this.#failures.record(event);
    if (status !== 'failed' && status !== 'unreachable') return this.#settle(host, status);
    this.#running.get(host)!.row.results.push(this.#note(host, this.#format.result(event).replace(/^\n/, '').replace(/^ {4}/gm, '')));
    this.#settle(host, event.ignored ? 'ignored' : event.rescued ? 'rescued' : status);
  }

  #settle(host: string, state: (typeof STATES)[number]): void {
    const { row, since } = this.#running.get(host)!;
    this.#running.delete(host);
    row.end = this.#now();
    row.cells.push(this.#hosts.numberOf(host), STATES.indexOf(state), row.end - since);
  }
}
