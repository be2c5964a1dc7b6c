import { TsibleError } from '../errors/errors.ts';
import type { ShellRequest } from '../host/connections.ts';
import { InventoryHost } from '../inventory/members.ts';
import { Templar } from '../template/templar.ts';
import { str } from '../values/text.ts';
import { dict, isDict, OMIT, UndefinedError, type Value } from '../values/value.ts';
import { Stacked } from '../variables/locals.ts';
import type { VariableScope } from '../variables/scope.ts';
import type { TaskView } from './task-view.ts';

/** The host that a task runs on, which under `delegate_to` is not the one that it is for. */
export interface Target {
  /** As the task names it, which may be by its address. */
  readonly name: string;
  readonly host: InventoryHost;
  readonly scope: VariableScope;
  readonly delegated: boolean;
  readonly variable: (name: string) => Value | undefined;
}

function targetAt(scope: VariableScope, templar: () => Templar, delegate?: string): Target {
  const variable = (name: string): Value | undefined => {
    scope.onRead?.(name);
    scope.variables.onRead?.(name, scope);
    const written = scope.locals?.get(name) ?? scope.defined(name);
    const value = written === undefined || typeof written !== 'object' ? written : templar().resolve(written);
    return value === OMIT ? undefined : value;
  };
  const host = scope.host!;
  return { name: delegate ?? host.name, host, scope, delegated: delegate !== undefined, variable };
}

export function delegateTo(view: TaskView, name: string): Target {
  const { inventory, variables, templates } = view.project;
  const hasAddress = (host: InventoryHost): boolean => (host.vars.get('ansible_host') ?? host.vars.get('ansible_ssh_host')) === name;
  const host = inventory.host(name) ?? [...inventory.hosts.values()].find(hasAddress) ?? new InventoryHost(name);
  const scope = variables.scope({ directory: view.scope.directory, play: view.play, task: view.task, host });
  // As in Ansible, a delegate's variables see the name of the host that the task is for.
  scope.locals = new Stacked(dict({ inventory_hostname: view.scope.hostname ?? name }), view.locals?.vars ?? new Map());
  const templar = new Templar(templates, scope, view.controller);
  return targetAt(scope, () => templar, name);
}

export function targetOf(view: TaskView): Target {
  const name = view.keywords.text('delegate_to');
  return name ? delegateTo(view, name) : targetAt(view.scope, () => view.templar);
}

export function addressOf({ name, variable }: Target): string {
  return str(variable('ansible_ssh_host') ?? variable('ansible_host') ?? name);
}

/** An environment may be built on the host's own, which is not known until facts have been gathered. */
const needsFacts = (error: unknown, { task }: TaskView): boolean =>
  error instanceof UndefinedError &&
  (/'ansible_env' is undefined|attribute 'ansible_env'/.test(error.message) ||
    (/(^|\.)(gather_facts|setup)$/.test(str(task.action.name)) && /'env' is not an attribute|attribute 'env'/.test(error.message)));

export function environmentOf(view: TaskView): Record<string, string> {
  const environment = new Map<string, string>();
  for (const { value, origin } of view.task.environment) {
    const entries = isDict(value) ? value : view.templar.resolve(value);
    if (!isDict(entries)) {
      if (entries !== OMIT && entries !== null) view.controller.warn('could not parse environment value, skipping it', origin);
      continue;
    }
    for (const [name, written] of entries) {
      try {
        const text = view.templar.resolve(written);
        if (text !== OMIT) environment.set(str(name), str(text));
      } catch (cause) {
        if (!needsFacts(cause, view)) throw new TsibleError("Error processing keyword 'environment'.", { origin, cause });
      }
    }
  }
  return Object.fromEntries(environment);
}

export function shellRequest(view: TaskView, target: Target, extra: Partial<ShellRequest> = {}): ShellRequest {
  const { keywords } = view;
  const environment = environmentOf(view);
  return {
    name: target.host.name,
    owner: view.scope.hostname!,
    variable: target.variable,
    implicitLocalhost: target.host.implicit,
    keywords: {
      connection: keywords.text('connection'),
      remoteUser: keywords.text('remote_user'),
      port: keywords.number('port'),
      become: keywords.flag('become'),
      becomeUser: keywords.text('become_user'),
      becomeMethod: keywords.text('become_method'),
      becomeFlags: keywords.text('become_flags'),
      becomeExe: keywords.text('become_exe'),
    },
    environment: () => environment,
    directory: view.scope.directory,
    ...extra,
  };
}
