import strftime from 'strftime';
import type { TaskInfo } from '../../engine/events.ts';
import { toBoolean } from '../../values/convert.ts';
import type { Output, OutputContext } from '../output.ts';

interface Timing {
  readonly task: TaskInfo;
  milliseconds: number;
}

/** `H:MM:SS.mmm` */
function clock(milliseconds: number): string {
  return Math.floor(milliseconds / 3_600_000) + new Date(milliseconds).toISOString().slice(13, 23);
}

/** A time stamp under each banner and the slowest tasks at the end, as `ansible.posix.profile_tasks` prints them. */
export function profileTasksOutput({ config, display }: OutputContext): Output {
  const option = (key: string, variable: string) => config.option('callback_profile_tasks', key, `PROFILE_TASKS_${variable}`);
  const limit = option('task_output_limit', 'TASK_OUTPUT_LIMIT') ?? '20';
  const order = option('sort_order', 'SORT_ORDER') ?? 'descending';
  const summaryOnly = toBoolean(option('summary_only', 'SUMMARY_ONLY') ?? false);
  const dateFormat = option('datetime_format', 'DATETIME_FORMAT') ?? '%A %d %B %Y  %H:%M:%S %z';
  const timings = new Map<number, Timing>();
  const began = performance.now();
  let [latest, current] = [began, undefined as Timing | undefined];

  const lap = (shown: boolean) => {
    const now = performance.now();
    const date = strftime(dateFormat === 'iso8601' ? '%Y-%m-%dT%H:%M:%S.%L000' : dateFormat);
    if (shown) display.line(`${date} (${clock(now - latest)})       ${clock(now - began)} `.padEnd(display.columns, '*') + ' ');
    if (current) current.milliseconds += now - latest;
    [latest, current] = [now, undefined];
  };
  const summarize = () => {
    display.banner('TASKS RECAP');
    lap(true);
    display.line(`${'='.repeat(display.columns)} `);
    const direction = order === 'ascending' ? 1 : order === 'none' ? 0 : -1;
    const sorted = [...timings.values()].sort((a, b) => direction * (a.milliseconds - b.milliseconds));
    for (const { task, milliseconds } of sorted.slice(0, limit === 'all' ? undefined : Number(limit))) {
      display.line(`${task.name} `.padEnd(display.columns - 9, '-') + ` ${(milliseconds / 1000).toFixed(2)}s`.padStart(9, '-'));
      if (display.verbosity >= 2 && task.origin) display.line(`${task.origin.file}:${task.origin.line} `.padEnd(display.columns, '-'));
    }
  };

  return {
    handle(event) {
      if (event.type === 'stats') summarize();
      if (event.type !== 'task-start') return;
      lap(!summaryOnly);
      current = timings.get(event.task.id) ?? { task: event.task, milliseconds: 0 };
      timings.set(event.task.id, current);
    },
  };
}

export function timerOutput({ display }: OutputContext): Output {
  const began = performance.now();
  return {
    handle(event) {
      if (event.type !== 'stats') return;
      const seconds = Math.floor((performance.now() - began) / 1000);
      const [days, hours, minutes] = [seconds / 86_400, (seconds / 3600) % 24, (seconds / 60) % 60].map(Math.floor);
      display.banner('PLAYBOOK RECAP');
      display.line(`Playbook run took ${days} days, ${hours} hours, ${minutes} minutes, ${seconds % 60} seconds`);
    },
  };
}
