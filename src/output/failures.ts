import type { TaskInfo } from '../engine/events.ts';
import { truthy } from '../values/compare.ts';
import { str } from '../values/text.ts';
import { type Dict, isDict } from '../values/value.ts';
import type { EventOf } from './output.ts';

const LONGEST_CAUSE = 400;
const ADDRESS = /(?<=connect to host |resolve hostname )[^\s:]+(?=[\s:])|\b\d{1,3}(?:\.\d{1,3}){3}\b/g;

/** The hosts that one task stopped for one reason. */
export interface FailureGroup {
  readonly task: TaskInfo;
  readonly status: 'failed' | 'unreachable';
  /** As every host gave it, or else with placeholders for what differs. */
  cause: string;
  readonly hosts: string[];
}

export function shortened(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest)}...` : text;
}

/** A loop's own result says only that some item failed. */
function firstFailedItem(result: Dict): Dict {
  const items = result.get('results');
  const hasFailed = (item: Dict) => ['failed', 'unreachable'].some((key) => truthy(item.get(key) ?? false));
  return (Array.isArray(items) ? items.filter(isDict).find(hasFailed) : undefined) ?? result;
}

function causeOf({ result, loop }: EventOf<'result'>): string {
  if (result.has('censored')) return 'The cause is not shown, because of no_log.';
  const failed = loop ? firstFailedItem(result) : result;
  const text = (key: string) => str(failed.get(key) ?? '').trim();
  const unexplained = failed.has('failed_when_result') ? 'failed_when was true' : 'Unknown error';
  const message = text('msg').replace(/^Task failed: /, '') || unexplained;
  const code = truthy(failed.get('rc') ?? null) ? ` (rc ${text('rc')})` : '';
  const lastWords = text('stderr').slice(text('stderr').lastIndexOf('\n') + 1);
  const cause = message + code + (message.includes(lastWords) ? '' : `: ${lastWords}`);
  return shortened(cause, LONGEST_CAUSE).replace(/\s+/g, ' ');
}

function withoutHost(cause: string, host: string): string {
  return cause.replace(ADDRESS, '<address>').replace(/[\w-]+(?:\.[\w-]+)*/g, (word) => (word === host ? '<host>' : word));
}

/** The failures that stopped a host, grouped by task and cause. */
export class Failures {
  readonly #groups = new Map<string, FailureGroup>();

  /** Says whether the result was such a failure. */
  record(event: EventOf<'result'>): boolean {
    const { status, task, host } = event;
    if ((status !== 'failed' && status !== 'unreachable') || event.ignored || event.rescued) return false;
    const cause = causeOf(event);
    const general = withoutHost(cause, host);
    // A task that is included twice has two ids but one place.
    const key = JSON.stringify([task.origin ?? task.id, status, general]);
    const group = this.#groups.get(key) ?? { task, status, cause, hosts: [] };
    if (group.cause !== cause) group.cause = general;
    group.hosts.push(host);
    this.#groups.set(key, group);
    return true;
  }

  /** The commonest first. */
  get groups(): FailureGroup[] {
    return [...this.#groups.values()].sort((a, b) => b.hosts.length - a.hosts.length);
  }
}
