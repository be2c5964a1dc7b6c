import {
  type Arguments,
  compileRegex,
  defineModule,
  describeFile,
  fail,
  type Host,
  messageOf,
  type PythonRegex,
  unchanged,
} from 'tsible/sdk';
import { Stopwatch } from './clock.ts';
import { isDrained, portAnswers, resolveOnHost, TCP_STATES } from './ports.ts';

const options = {
  host: { type: 'string', default: '127.0.0.1', description: 'The name or address that has the port.' },
  port: { type: 'integer', description: 'The TCP port to wait for.' },
  path: { type: 'string', format: 'path', description: 'The file to wait for.' },
  state: {
    type: 'string',
    enum: ['absent', 'drained', 'present', 'started', 'stopped'],
    default: 'started',
    description: 'Wait for it to be there, to be gone, or with `drained` for the port to have no connections.',
  },
  search_regex: { type: 'string', description: 'Also wait until the file holds this, or the port sends it.' },
  timeout: {
    type: 'integer',
    default: 300,
    description: 'Seconds until the task fails. With nothing to wait for, it just sleeps this long.',
  },
  delay: { type: 'integer', default: 0, description: 'Seconds to wait before the first look.' },
  sleep: { type: 'integer', default: 1, description: 'Seconds between looks.' },
  connect_timeout: { type: 'integer', default: 5, description: 'Seconds that one try at the port may take.' },
  active_connection_states: {
    type: 'array',
    items: { type: 'string' },
    default: ['ESTABLISHED', 'FIN_WAIT1', 'FIN_WAIT2', 'SYN_RECV', 'SYN_SENT', 'TIME_WAIT'],
    description: 'The TCP states that keep a port from being drained.',
  },
  exclude_hosts: { type: 'array', items: { type: 'string' }, description: 'Clients whose connections do not count for `drained`.' },
  msg: { type: 'string', description: 'The message to fail with when time runs out.' },
} as const;

type Args = Arguments<typeof options>;

interface Condition {
  /** Ends "Timeout when waiting for". */
  readonly awaited: string;
  /** Gives result keys once it holds. */
  holds(): Promise<object | false>;
}

function mistake({ port, path, state, exclude_hosts, active_connection_states }: Args): string | undefined {
  if (port && path) return 'port and path parameter can not both be passed to wait_for';
  if (path && (state === 'stopped' || state === 'drained'))
    return `state=${state} should only be used for checking a port in the wait_for module`;
  if (exclude_hosts && state !== 'drained') return 'exclude_hosts should only be with state=drained';
  if (state === 'drained' && !port) return 'state=drained needs a port';
  const unknown = active_connection_states.find((name) => !TCP_STATES.includes(name));
  return unknown && `unknown active_connection_state (${unknown}) defined`;
}

function compile(pattern: string): PythonRegex {
  try {
    return compileRegex(pattern, { multiline: true });
  } catch (error) {
    return fail(`Invalid regular expression: ${messageOf(error)}`);
  }
}

function fileCondition(host: Host, path: string, args: Args, regex: PythonRegex | undefined): Condition {
  const exists = async (): Promise<boolean> => (await host.script('[ -e "$1" ]', [path])).rc === 0;
  if (args.state === 'absent') return { awaited: `${path} to be absent.`, holds: async () => !(await exists()) && {} };
  if (!regex) return { awaited: `file ${path}`, holds: async () => (await exists()) && {} };
  return {
    awaited: `search string ${args.search_regex} in ${path}`,
    async holds() {
      const { rc, stdout } = await host.script('exec cat <"$1"', [path]);
      const match = rc === 0 ? regex.search(stdout) : undefined;
      return match !== undefined && { match_groups: match.groups(), match_groupdict: match.groupdict() };
    },
  };
}

async function portCondition(
  host: Host,
  args: Args,
  regex: PythonRegex | undefined,
  left: () => number,
  signal: AbortSignal,
): Promise<Condition> {
  const { port = 0, state } = args;
  const place = `${args.host}:${port}`;
  if (state === 'drained') {
    const [addresses = [], ...excluded] = await Promise.all(
      [args.host, ...(args.exclude_hosts ?? [])].map((name) => resolveOnHost(host, name)),
    );
    const drain = { addresses, port, states: args.active_connection_states, excluded: excluded.flat() };
    return { awaited: `${place} to drain`, holds: async () => (await isDrained(host, drain)) && {} };
  }
  const knock = { address: args.host, port, connectTimeout: args.connect_timeout };
  if (state === 'absent' || state === 'stopped') {
    return { awaited: `${place} to stop.`, holds: async () => !(await portAnswers(host, knock, signal)) && {} };
  }
  return {
    awaited: regex ? `search string ${args.search_regex} in ${place}` : place,
    async holds() {
      const seconds = Math.max(Math.ceil(left()), 1);
      const expect = regex && { seconds, matches: (text: string) => regex.search(text) !== undefined };
      return (await portAnswers(host, { ...knock, connectTimeout: Math.min(args.connect_timeout, seconds), expect }, signal)) && {};
    },
  };
}

export default defineModule({
  name: 'wait_for',
  summary: 'Wait for a port or a file, as the host sees it.',
  options,
  returns: {
    elapsed: 'The seconds that it took.',
    match_groups: 'The groups that `search_regex` matched in a file.',
    match_groupdict: 'Those of them that have names.',
  },
  examples: '- wait_for:\n    port: 5432\n    timeout: 60',
  acts: true,
  checkMode: false,

  async plan({ args, host, task }) {
    const { state, port = null, path = null, search_regex = null } = args;
    const regex = search_regex === null ? undefined : compile(search_regex);
    const problem = mistake(args);
    if (problem) fail(problem, { elapsed: 0 });
    await host.identity();

    const watch = new Stopwatch(task.signal);
    await watch.sleep(args.delay);
    let found: object | undefined = {};
    if (path || port) {
      const left = (): number => watch.left(args.timeout);
      const condition = path ? fileCondition(host, path, args, regex) : await portCondition(host, args, regex, left, task.signal);
      found = await watch.until(args.timeout, args.sleep, () => condition.holds());
      if (!found) fail(args.msg || `Timeout when waiting for ${condition.awaited}`, { elapsed: watch.elapsed });
    } else await watch.sleep(args.timeout);
    const { elapsed } = watch;
    const stat = path && state !== 'absent' ? await host.stat(path) : undefined;
    return unchanged({ state, port, search_regex, match_groups: [], match_groupdict: {}, ...found, path, elapsed, ...describeFile(stat) });
  },
});
