import { randomUUID } from 'node:crypto';
import type { PlayInfo, TaskInfo } from '../../engine/events.ts';
import { formatJson } from '../../values/json.ts';
import { fromPlain } from '../../values/plain.ts';
import type { Dict } from '../../values/value.ts';
import type { EventOf, Output, OutputContext } from '../output.ts';

interface Heading {
  readonly name: string;
  readonly id: string;
  readonly path: string;
  readonly duration: { start: string; end?: string };
}

interface TaskRecord {
  readonly task: Heading;
  readonly hosts: Dict;
}

const now = () => new Date().toISOString().replace('Z', '000Z');

function heading({ name, origin }: PlayInfo | TaskInfo): Heading {
  return { name, id: randomUUID(), path: origin ? `${origin.file}:${origin.line}` : '', duration: { start: now() } };
}

function hostRecord({ result, task, status }: EventOf<'result'>): Dict {
  const record = new Map(result).set('action', task.action).set('_ansible_no_log', task.noLog);
  for (const flag of ['failed', 'skipped']) {
    if (status === flag) record.set(flag, true);
    else record.delete(flag);
  }
  return record;
}

/** One JSON document for each playbook, in the shape of `ansible.posix.json`. */
export function jsonOutput({ config, display }: OutputContext): Output {
  const plays: { play: Heading; tasks: TaskRecord[] }[] = [];
  const running = new Map<number, TaskRecord>();
  const indent = Number(config.option('defaults', 'json_indent', 'ANSIBLE_JSON_INDENT') ?? 4) || undefined;
  const start = (task: TaskInfo): TaskRecord => {
    const record = { task: heading(task), hosts: new Map() };
    running.set(task.id, record);
    plays.at(-1)?.tasks.push(record);
    return record;
  };

  return {
    handle(event) {
      if (event.type === 'play-start') {
        plays.push({ play: heading(event.play), tasks: [] });
        running.clear();
      } else if (event.type === 'task-start') {
        start(event.task);
      } else if (event.type === 'result') {
        const record = running.get(event.task.id) ?? start(event.task);
        record.hosts.set(event.host, hostRecord(event));
        record.task.duration.end = plays.at(-1)!.play.duration.end = now();
      } else if (event.type === 'stats') {
        const custom = new Map(config.get('SHOW_CUSTOM_STATS') ? event.custom : []);
        const global = custom.get('_run') ?? {};
        custom.delete('_run');
        const stats = Object.fromEntries(Array.from(event.hosts, ([host, { failed, ...rest }]) => [host, { ...rest, failures: failed }]));
        const document = fromPlain({ plays, stats, custom_stats: custom, global_custom_stats: global });
        display.line(formatJson(document, { indent, sortKeys: true }));
      }
    },
  };
}
