import type { RunEvent, TaskInfo } from '../engine/events.ts';
import type { PlainTask, PlaybookEvent } from '../sdk/output.ts';
import { type PlainObject, toPlain } from '../values/plain.ts';

const plainTask = (task: TaskInfo): PlainTask => ({ ...task, args: toPlain(task.args) as PlainObject });

/** An event as plugins and programs get it. */
export function plainEvent(event: RunEvent): PlaybookEvent {
  const plain: Record<string, unknown> = { ...event };
  if ('task' in event) plain['task'] = plainTask(event.task);
  if ('handler' in event) plain['handler'] = plainTask(event.handler);
  if ('result' in event) plain['result'] = toPlain(event.result);
  if ('options' in event && event.options) plain['options'] = toPlain(event.options);
  if ('label' in event && event.label !== undefined) plain['label'] = toPlain(event.label);
  if ('diffs' in event) plain['diffs'] = event.diffs.map(toPlain);
  if (event.type === 'stats') {
    // They are not masked.
    delete plain['artifacts'];
    plain['hosts'] = Object.fromEntries(structuredClone(event.hosts));
    plain['custom'] = toPlain(new Map(event.custom));
  }
  return plain as PlaybookEvent;
}
