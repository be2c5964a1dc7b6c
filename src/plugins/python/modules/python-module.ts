import { TsibleError } from '../../../errors/errors.ts';
import { startedJob, writeJob } from '../../../host/jobs.ts';
import { formatJson } from '../../../values/json.ts';
import { dictFromPlain } from '../../../values/plain.ts';
import { type Dict, dict } from '../../../values/value.ts';
import { argumentsOf, type ForeignCall, type ForeignServices, type Output } from '../../foreign/call.ts';
import type { ModuleFile } from '../../foreign/module-file.ts';
import { readReply } from '../../foreign/reply.ts';
import { missingCoreHelp } from '../ansible-core.ts';
import { ForkServer, type Request } from './fork-server.ts';
import { type Payload, payloadOf } from './payload.ts';

export interface PythonModule {
  /** The interpreters that its ansible-core looks for, best first. */
  readonly pythons: string[];
  call(call: ForeignCall, interpreter: readonly string[]): Promise<Dict>;
}

const SERVERS = 'python servers';
const MOST_SERVERS = 4;
const MOST_RESTARTS = 5;

/** Python reads its environment as it starts, and libraries as they load, so each `environment` has a server of its own. */
function serverFor({ host, task }: ForeignCall, interpreter: readonly string[], payload: Payload): ForkServer {
  const servers = (host.memo.get(SERVERS) as Map<string, ForkServer> | undefined) ?? new Map<string, ForkServer>();
  host.memo.set(SERVERS, servers);
  const key = JSON.stringify([interpreter, task.environment]);
  const known = servers.get(key);
  const server = known?.accepts(payload) ? known : new ForkServer(host, interpreter);
  if (server !== known) known?.retire();
  servers.delete(key);
  servers.set(key, server);
  for (const [oldKey, oldest] of [...servers].slice(0, -MOST_SERVERS)) {
    oldest.retire();
    servers.delete(oldKey);
  }
  return server;
}

async function run(call: ForeignCall, interpreter: readonly string[], request: Request): Promise<Output> {
  for (let restarts = 0; restarts < MOST_RESTARTS; restarts++) {
    const server = request.job ? new ForkServer(call.host, interpreter) : serverFor(call, interpreter, request.payload);
    const answer = await server.run(request);
    if (answer !== 'stale') return answer;
  }
  throw new TsibleError(`The module '${call.name}' could not be started, because the host's Python installation keeps changing.`);
}

export async function loadPythonModule(file: ModuleFile, name: string, services: ForeignServices): Promise<PythonModule> {
  const core = services.core();
  const origin = { file: file.path };
  if (!core) throw new TsibleError(`'${name}' is a Python module, and needs ansible-core.`, { origin, help: missingCoreHelp });
  const payload = await payloadOf(file, name, core, services);
  const known = new Set(payload.internalArguments.map((key) => `_ansible_${key}`));
  return {
    pythons: payload.pythons,
    async call(call, interpreter) {
      const {
        host,
        task: { job, signal, given },
      } = call;
      const args = new Map([...argumentsOf(call, core.version, null)].filter(([key]) => given.has(key) || known.has(key as string)));
      if (job) await writeJob(host, job, undefined);
      const output = await run(call, interpreter, { payload, arguments: formatJson(dict({ ANSIBLE_MODULE_ARGS: args })), job, signal });
      return job && output.rc === 0 ? dictFromPlain(startedJob(job)) : readReply(call, output, interpreter[0]);
    },
  };
}
