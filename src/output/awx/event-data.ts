import type { HostStats, TaskInfo } from '../../engine/events.ts';
import { type Dict, dict, isDict, type Value } from '../../values/value.ts';
import { argumentsOf, type EventOf } from '../output.ts';
import type { Fields } from './event-stream.ts';

const COUNTERS: Readonly<Record<string, keyof HostStats>> = {
  changed: 'changed',
  dark: 'unreachable',
  failures: 'failed',
  ignored: 'ignored',
  ok: 'ok',
  rescued: 'rescued',
  skipped: 'skipped',
};

/** The task's own name, or else its action: its title without the role. */
function bareName({ name, role, action }: TaskInfo): string {
  if (name.startsWith(`${action} : `) && action.endsWith('include_role')) return action;
  return role && name.startsWith(`${role} : `) ? name.slice(role.length + 3) : name;
}

export function taskFields(task: TaskInfo, uuid: string, withArguments: boolean): Fields {
  const { role, origin } = task;
  const shortRole = role?.replace(/^\w+\.\w+\./, '');
  return {
    task: bareName(task),
    task_uuid: uuid,
    task_action: task.action,
    resolved_action: task.resolvedAction,
    task_args: withArguments ? argumentsOf(task) : '',
    task_path: origin?.line ? `${origin.file}:${origin.line}` : '',
    role: shortRole,
    resolved_role: role === shortRole ? undefined : role,
  };
}

/** A result as Ansible hands it to callbacks. */
export function resultOf(event: EventOf<'item' | 'result' | 'retry' | 'async'>): Dict {
  const { task, result } = event;
  if (result.has('censored')) return dict({ censored: result.get('censored') });
  const marks = dict({
    _ansible_no_log: event.type === 'item' || (event.type === 'result' && !event.loop) ? false : undefined,
    _ansible_verbose_always: ('verbose' in event && event.verbose) || undefined,
    _ansible_item_label: event.type === 'item' ? event.label : undefined,
  });
  const shown = new Map([...result, ...marks]);
  shown.delete('failed');
  shown.delete('skipped');
  const facts = shown.get('ansible_facts');
  // A job's environment holds its credentials.
  if (isDict(facts) && /^ansible\.builtin\.(setup|gather_facts)$/.test(task.resolvedAction)) {
    shown.set('ansible_facts', new Map([...facts].filter(([name]) => name !== 'ansible_env')));
  }
  return shown;
}

export function statsFields({ hosts, artifacts }: EventOf<'stats'>): Fields {
  const counts = (key: keyof HostStats): Dict =>
    new Map([...hosts].flatMap(([host, stats]) => (stats[key] ? [[host, BigInt(stats[key])]] : [])));
  return {
    ...Object.fromEntries(Object.entries(COUNTERS).map(([name, key]) => [name, counts(key)])),
    processed: new Map(Array.from(hosts.keys(), (host) => [host, 1n])),
    artifact_data: artifacts ?? dict({}),
  };
}

export function promptFields({ name, prompt, private: hidden, options }: EventOf<'vars-prompt'>): Fields {
  const unset = { encrypt: null, confirm: false, salt_size: null, salt: null, default: null, unsafe: false };
  const given = Object.entries(unset).map(([key, value]): [string, Value] => [key, options?.get(key) ?? value]);
  return { varname: name, private: hidden, prompt, ...Object.fromEntries(given) };
}
