import { fail, formatJson, fromPlain, type ModuleContext, parseJson, type Plain, toPlain } from 'tsible/sdk';
import { field, isObject, type KubeObject, listAt } from './objects.ts';

/** One call of `oc`, under the keys that openshift-ansible's roles read. */
export interface Reply {
  readonly returncode: number;
  readonly cmd: string;
  readonly results: Plain;
  readonly stdout?: string;
  readonly stderr?: string;
}

export interface Query {
  readonly kind: string;
  readonly name?: string;
  readonly selector?: string;
  readonly fieldSelector?: string;
}

export interface Found {
  readonly query: Query;
  /** Its `results` holds the object or `List`, or `{}` if there is none. */
  readonly reply: Reply;
  /** What a query by name found. */
  readonly object: KubeObject | undefined;
  /** What any query found. */
  readonly items: KubeObject[];
}

export interface Call {
  /** Come after `--`, so that no name is taken for a flag. */
  readonly operands?: readonly string[];
  /** A file on the host, or an object, which travels on standard input because it may hold secrets. */
  readonly manifest?: string | KubeObject;
  readonly output?: 'json' | 'text';
}

interface Access {
  readonly kubeconfig: string;
  readonly debug: boolean;
  readonly namespace?: string;
  readonly all_namespaces?: boolean;
}

// sudo's secure_path leaves out the folders that oc is often unpacked into.
const RUN_OC = 'PATH="$PATH:/usr/local/bin:$HOME/bin" oc "$@"';
const NOT_FOUND = /\(NotFound\): \S+ ".*" not found/;

/** `--name=value` for each value that is given. */
export function flags(values: Record<string, string | number | boolean | undefined>): string[] {
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [`--${name}=${value}`]));
}

export function succeeded(reply: Reply): Reply {
  if (reply.returncode === 0) return reply;
  return fail(reply.stderr?.trim() || `${reply.cmd} ended with status ${reply.returncode}.`, { msg: reply });
}

/** The `oc` program on the task's host, bound to one cluster and namespace. */
export class Oc {
  private readonly context: ModuleContext<Access>;

  constructor(context: ModuleContext<Access>) {
    this.context = context;
  }

  within(namespace: string | undefined): Oc {
    const { args, host, task } = this.context;
    return new Oc({ host, task, args: { ...args, namespace, all_namespaces: false } });
  }

  /** Calls `oc` and gives its reply, whatever the status. */
  async attempt(command: readonly string[], { operands = [], manifest, output }: Call = {}): Promise<Reply> {
    const { args, host, task } = this.context;
    const namespace = args.namespace?.toLowerCase() === 'none' ? undefined : args.namespace;
    const argv = [
      ...command,
      ...flags({ kubeconfig: args.kubeconfig, filename: isObject(manifest) ? '-' : manifest }),
      ...(args.all_namespaces ? ['--all-namespaces'] : flags({ namespace })),
      ...(output === 'json' ? ['--output=json'] : []),
      ...(operands.length > 0 ? ['--', ...operands] : []),
    ];
    const cmd = ['oc', ...argv].join(' ');
    if (args.debug && !task.noLog) task.display(cmd);
    const stdin = isObject(manifest) ? formatJson(fromPlain(manifest)) : undefined;
    const { rc, stdout, stderr } = await host.script(RUN_OC, argv, { stdin });
    if (rc !== 0) return { returncode: rc, cmd, results: {}, stdout, stderr };
    return { returncode: 0, cmd, results: output === 'text' ? stdout : output && stdout ? toPlain(parseJson(stdout)) : {} };
  }

  /** Calls `oc`, and fails the task if it fails. */
  async run(command: readonly string[], call?: Call): Promise<Reply> {
    return succeeded(await this.attempt(command, call));
  }

  async get(query: Query): Promise<Found> {
    const answer = await this.select(['get'], query, 'json');
    if (!NOT_FOUND.test(answer.stderr ?? '')) succeeded({ ...answer, results: [answer.results] });
    // Asked for one name in several kinds, oc fails for those that are missing and still prints the others.
    const printed = answer.stdout ? toPlain(parseJson(answer.stdout)) : answer.results;
    const isList = query.name === undefined || field(printed, 'kind') === 'List';
    const object = !isList && answer.returncode === 0 && isObject(printed) ? printed : undefined;
    return { query, reply: { ...answer, returncode: 0, results: [printed] }, object, items: object ? [object] : listAt(printed, 'items') };
  }

  async delete(query: Query): Promise<Reply> {
    // Finalizers can hold an object for ever, and the oc that these modules were written for did not wait for them.
    return succeeded(await this.select(['delete', '--ignore-not-found', '--wait=false'], query));
  }

  private select(command: string[], { kind, name, selector, fieldSelector }: Query, output?: 'json'): Promise<Reply> {
    const operands = name === undefined ? [kind] : [kind, name];
    return this.attempt([...command, ...flags({ selector, 'field-selector': fieldSelector })], { operands, output });
  }
}
