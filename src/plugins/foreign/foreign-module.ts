import { TsibleError } from '../../errors/errors.ts';
import { defineModule, type Module } from '../../sdk/module.ts';
import { change, fail, unchanged } from '../../sdk/plan.ts';
import { type Dict, dict, isDict } from '../../values/value.ts';
import type { PythonModule } from '../python/modules/python-module.ts';
import type { ForeignCall, ForeignServices } from './call.ts';
import { DISCOVERED_FACT, type Interpreter, interpreterFor } from './interpreter.ts';
import { type ModuleFile, readModuleFile } from './module-file.ts';
import { readReply } from './reply.ts';
import { runProgram } from './run-program.ts';

export type { ForeignServices } from './call.ts';

export interface ForeignSource {
  readonly file: string;
  readonly name: string;
  readonly fullName: string;
}

export function needsAnsibleCore(file: string): boolean {
  return readModuleFile(file).style === 'python';
}

/** Facts go to the task's own host, which under `delegate_to` is not the one that was searched. */
function withDiscovery(result: Dict, { host, task }: ForeignCall, { discovered }: Interpreter): Dict {
  if (!discovered || host.name !== task.inventoryHostname) return result;
  const facts = result.get('ansible_facts');
  return result.set('ansible_facts', (isDict(facts) ? facts : dict()).set(DISCOVERED_FACT, discovered));
}

async function callProgram(call: ForeignCall, file: ModuleFile): Promise<Dict> {
  if (file.style === 'binary') return readReply(call, await runProgram(call, file, []), undefined);
  if (file.shebang.length === 0) {
    throw new TsibleError(`module (${call.name}) is missing interpreter line`, { origin: { file: file.path, line: 1 } });
  }
  const interpreter = await interpreterFor(call, file.shebang);
  return withDiscovery(readReply(call, await runProgram(call, file, interpreter.command), interpreter.command[0]), call, interpreter);
}

/** A module that is not written in TypeScript. It checks its own arguments, and sees to check mode itself. */
export function foreignModule({ file: path, name, fullName }: ForeignSource, services: ForeignServices): Module {
  const file = readModuleFile(path);
  let python: Promise<PythonModule> | undefined;

  async function callPython(call: ForeignCall): Promise<Dict> {
    python ??= import('../python/modules/python-module.ts').then(({ loadPythonModule }) => loadPythonModule(file, name, services));
    const module = await python;
    const interpreter = await interpreterFor(call, file.shebang, module.pythons);
    services.message(`Running the module ${fullName} through Python (${interpreter.command.join(' ')}).`, 1, call.host.name);
    return withDiscovery(await module.call(call, interpreter.command), call, interpreter);
  }

  return defineModule({
    name,
    summary: `The module in ${path}.`,
    options: {},
    openEnded: true,
    acts: true,
    detaches: file.style === 'python',
    async plan({ host, task }) {
      if (file.style === 'powershell') fail(`'${fullName}' is a PowerShell module, and Windows hosts are not supported.`);
      const call = { name: task.action.endsWith(name) ? task.action : fullName, host, task, services };
      const run = (): Promise<Dict> => (file.style === 'python' ? callPython(call) : callProgram(call, file));
      services.message(`Using module file ${path}`, 3, host.name);
      return task.checkMode ? unchanged(await run()) : change({ result: { changed: false }, apply: run });
    },
  });
}
