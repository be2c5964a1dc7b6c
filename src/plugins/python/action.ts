import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { TsibleError } from '../../errors/errors.ts';
import type { Host } from '../../host/host.ts';
import type { ModuleContext, TaskContext } from '../../sdk/module.ts';
import { TaskFailure } from '../../sdk/plan.ts';
import { truthy } from '../../values/compare.ts';
import { dictFromPlain } from '../../values/plain.ts';
import { str, typeName } from '../../values/text.ts';
import { type Dict, dict, isDict, type Value } from '../../values/value.ts';
import { BUILTIN, type Located, MODULE_ONLY } from '../find/located.ts';
import { forBundledModule } from './module-arguments.ts';
import type { SideProcess } from './side-process.ts';
import { variablesOf } from './template-context.ts';
import type { Answers } from './wire.ts';

type FindModule = (name: string) => Located | undefined;

/** What `--diff` wants to know of a file before it reads it. */
async function peek(host: Host, path: string): Promise<Dict> {
  const found = await host.stat(await host.expandPath(path), { follow: true });
  return dict({ state: found?.type ?? 'absent', size: BigInt(found?.size ?? 0), appears_binary: false });
}

async function executeModule({ host, task }: ModuleContext<never>, written: string, given: Dict, findModule: FindModule): Promise<Dict> {
  const found = findModule(written);
  const isBuiltin = found?.definition !== undefined && found.fullName === `${BUILTIN}.${found.name}`;
  if (isBuiltin && given.get('_diff_peek')) return peek(host, str(given.get('path') ?? ''));
  const { name, args } = isBuiltin ? await forBundledModule(found.name, given, host) : { name: written, args: given };
  try {
    return dictFromPlain(await task.call(MODULE_ONLY + (isBuiltin ? `${BUILTIN}.${name}` : name), args));
  } catch (error) {
    if (!(error instanceof TaskFailure)) throw error;
    return new Map([...dict({ msg: error.message }), ...dictFromPlain(error.result), ['failed', true]]);
  }
}

/** `folders` collects the temporary folders that the plugin asks for. */
function hostAnswers(context: ModuleContext<never>, folders: string[], findModule: FindModule): Answers<Promise<Value | void>> {
  const { host, task } = context;
  // Ansible transfers files as the login user. Here the temporary folder is the task's own user's, who alone can reach it.
  const hostFor = (text: string): Host => (folders.some((folder) => text.includes(folder)) ? host : task.otherHost('login'));
  return {
    module: (name: string, args: Dict) => executeModule(context, name, args, findModule),
    async exec(command: string, stdin: string | Uint8Array | null, becomes: boolean, shell: string | null, cwd: string | null) {
      const options = { stdin: stdin ?? undefined, cwd: cwd ?? undefined };
      const { rc, stdoutBytes, stderr } = await (becomes ? host : hostFor(command)).exec([shell ?? '/bin/sh', '-c', command], options);
      return [BigInt(rc), stdoutBytes, Buffer.from(stderr)];
    },
    async tmp() {
      const folder = `${await host.temporaryDirectory()}/action-${randomUUID()}`;
      folders.push(folder);
      await host.makeDirectory(folder, { mode: 0o700 });
      return folder;
    },
    put: (from: string, to: string) => hostFor(to).write(to, { controllerFile: from }),
    async fetch(from: string, to: string) {
      const content = await hostFor(from).read(from);
      if (!content) throw new TsibleError(`file or module does not exist: ${from}`);
      await writeFile(to, content);
    },
    reset: () => host.reset(),
  };
}

function describeTask({ host, task }: ModuleContext<never>): Dict {
  const isDelegated = host.name !== task.inventoryHostname;
  const shared = { check_mode: task.checkMode, diff: task.diffMode, no_log: task.noLog, connection: host.connection };
  const { templates } = task;
  const target = isDelegated ? templates.item(templates.variable('hostvars')!, host.name) : variablesOf(templates);
  const setting = (name: string): Value => (isDict(target) ? target.get(`ansible_${name}`) : undefined) ?? null;
  return dict({
    directory: task.baseDirectory,
    search_path: [...task.searchPath],
    role_path: task.rolePath ?? null,
    task: dict({ ...shared, name: task.name, action: task.action, args: task.given, delegate_to: isDelegated ? host.name : null }),
    context: dict({ ...shared, remote_addr: setting('host') ?? host.name, remote_user: setting('user'), port: setting('port') }),
  });
}

/** Some keys of an action's result are orders to Ansible itself. */
function obey(result: Dict, { run }: TaskContext): Dict {
  const names = (value: Value | undefined): string[] => (Array.isArray(value) ? value.map(str) : []);
  const [host, group, stats] = result.get('failed') ? [] : ['add_host', 'add_group', 'ansible_stats'].map((key) => result.get(key));
  if (isDict(host)) {
    const added = run.addHost(str(host.get('host_name')!), names(host.get('groups')), (host.get('host_vars') ?? dict()) as Dict);
    result.set('changed', added.changed);
  }
  if (typeof group === 'string') result.set('changed', run.joinGroup(group, names(result.get('parent_groups'))));
  if (isDict(stats)) {
    const flag = (key: string): boolean => truthy(stats.get(key) ?? true);
    run.setStats((stats.get('data') ?? dict()) as Dict, { perHost: flag('per_host'), aggregate: flag('aggregate') });
  }
  if (result.get('_ansible_verbose_always')) run.showResult('always');
  if (result.get('_ansible_no_log')) run.showResult('never');
  return new Map([...result].filter(([key]) => !str(key).startsWith('_ansible_')));
}

/** Runs a Python action plugin to its result. */
export async function runAction(side: SideProcess, action: Located, context: ModuleContext<never>, findModule: FindModule): Promise<Dict> {
  const { host, task } = context;
  const folders: string[] = [];
  const args = [action.runBy ?? action.fullName, describeTask(context), variablesOf(task.templates)];
  const answers = { ...hostAnswers(context, folders, findModule), warn: (text: string) => task.warn(text) };
  try {
    const result = await side.callInCopy({ operation: 'act', args, file: action.file, answers }, task.signal);
    if (!isDict(result)) throw new TsibleError(`The action plugin '${action.fullName}' returned ${typeName(result)}, not a dict.`);
    return obey(result, task);
  } finally {
    await Promise.allSettled(folders.map((folder) => host.remove(folder)));
  }
}
