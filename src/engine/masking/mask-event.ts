import { type Dict, isDict, type Value } from '../../values/value.ts';
import type { Outcome, RunEvent, TaskInfo } from '../events.ts';
import type { Secrets } from '../secrets.ts';

/** The keys of a result, a diff or a task's options are names that outputs look for, whatever a secret happens to spell. */
function maskFields(secrets: Secrets, fields: Dict): Dict {
  const maskItem = (item: Value): Value => (isDict(item) ? maskFields(secrets, item) : secrets.maskValue(item));
  const masked: Dict = new Map();
  for (const [key, value] of fields)
    masked.set(key, key === 'results' && Array.isArray(value) ? value.map(maskItem) : secrets.maskValue(value));
  return masked;
}

/** Outputs get the same object for a task for as long as no secret is added. */
const maskedTasks = new WeakMap<TaskInfo, { readonly secrets: number; readonly task: TaskInfo }>();

function maskTask(secrets: Secrets, task: TaskInfo): TaskInfo {
  let known = maskedTasks.get(task);
  if (known?.secrets !== secrets.texts.length) {
    known = { secrets: secrets.texts.length, task: { ...task, name: secrets.maskName(task.name), args: maskFields(secrets, task.args) } };
    maskedTasks.set(task, known);
  }
  return known.task;
}

function maskOutcome(secrets: Secrets, { task, status, result, delegate, error }: Outcome): Partial<Outcome> {
  // What a `debug` task asks to see is shown.
  const isAskedFor = (status === 'ok' || status === 'changed') && task.resolvedAction === 'ansible.builtin.debug';
  return {
    result: isAskedFor ? result : maskFields(secrets, result),
    delegate: delegate && delegate.address !== delegate.name ? { ...delegate, address: secrets.mask(delegate.address) } : delegate,
    error: error && secrets.maskDiagnostic(error),
  };
}

/** The names of hosts and of the controller's files are left: they are no secrets, and a gap in one would give the word away. */
export function maskEvent(secrets: Secrets, event: RunEvent): RunEvent {
  const masked: Record<string, unknown> = { ...event };
  if ('status' in event) Object.assign(masked, maskOutcome(secrets, event));
  else if ('result' in event) masked['result'] = maskFields(secrets, event.result);
  if ('task' in event) masked['task'] = maskTask(secrets, event.task);
  if ('handler' in event) masked['handler'] = maskTask(secrets, event.handler);
  if ('play' in event) masked['play'] = { ...event.play, name: secrets.maskName(event.play.name) };
  if ('label' in event && event.label !== undefined) masked['label'] = secrets.maskValue(event.label);
  if ('diffs' in event) masked['diffs'] = event.diffs.map((diff) => maskFields(secrets, diff));
  if ('text' in event) masked['text'] = secrets.mask(event.text);
  if ('prompt' in event) masked['prompt'] = secrets.mask(event.prompt);
  if ('options' in event && event.options) masked['options'] = maskFields(secrets, event.options);
  if ('diagnostic' in event) masked['diagnostic'] = secrets.maskDiagnostic(event.diagnostic);
  if ('custom' in event) masked['custom'] = new Map(Array.from(event.custom, ([host, data]) => [host, secrets.maskValue(data)]));
  return masked as RunEvent;
}
