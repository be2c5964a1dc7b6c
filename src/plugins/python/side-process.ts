import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, mkdtempSync, openSync, readFileSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Config } from '../../config/config.ts';
import { inspectPath } from '../../config/paths.ts';
import { TsibleError } from '../../errors/errors.ts';
import type { Value } from '../../values/value.ts';
import type { AnsibleCore } from './ansible-core.ts';
import actions from './side/tsible_actions.py';
import main from './side/tsible_main.py';
import plugins from './side/tsible_plugins.py';
import wireSource from './side/tsible_wire.py';
import { type Answers, Wire } from './wire.ts';

export interface Request<Answer = Value> {
  readonly operation: string;
  readonly args: Value[];
  /** The plugin's file. */
  readonly file?: string;
  readonly answers?: Answers<Answer>;
}

const SOURCES = { actions, main, plugins, wire: wireSource };

/** Both ends of a named pipe. Unlike Node's own pipes they block, which a template needs since it cannot wait in any other way. */
function openPipe(path: string): { read: number; write: number } {
  const holder = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const ends = { write: openSync(path, 'w'), read: openSync(path, 'r') };
  closeSync(holder);
  return ends;
}

/** The Python that runs a project's plugins on the controller, with the user's ansible-core as a library. */
export class SideProcess {
  readonly #home = mkdtempSync(join(tmpdir(), 'tsible-'));
  readonly #child: ChildProcess;
  readonly #requests: number;
  readonly #replies: number;
  readonly #always: Answers;
  readonly #chunk = Buffer.allocUnsafe(2 ** 16);
  #forks = 0;

  /** `always` answers what any plugin may ask. */
  constructor({ python, sysPath }: AnsibleCore, config: Config, always: Answers) {
    const at = (name: string): string => join(this.#home, name);
    for (const [name, source] of Object.entries(SOURCES)) writeFileSync(at(`tsible_${name}.py`), source);
    execFileSync('mkfifo', [at('in'), at('out')], { env: { PATH: `${process.env['PATH']}:/usr/bin:/bin` } });
    const [requests, replies, log] = [openPipe(at('in')), openPipe(at('out')), openSync(at('log'), 'w')];
    const env = {
      ...config.env,
      ANSIBLE_CONFIG: config.file,
      ANSIBLE_LOCAL_TEMP: this.#home,
      ANSIBLE_COLLECTIONS_PATH: config.get('COLLECTIONS_PATHS').join(':'),
      PYTHONUTF8: '1',
    };
    const stdio = ['ignore' as const, log, log, requests.read, replies.write];
    this.#child = spawn(python, [at('tsible_main.py'), ...sysPath], { cwd: config.cwd, env, stdio }).on('error', () => {});
    this.#child.unref();
    for (const descriptor of [requests.read, replies.write, log]) closeSync(descriptor);
    this.#requests = requests.write;
    this.#replies = replies.read;
    this.#always = always;
  }

  /** Blocks until Python has replied. An answer may itself call a plugin. */
  call({ operation, args, file, answers }: Request): Value {
    const wire = new Wire(file);
    for (let outgoing = wire.request(operation, args); ;) {
      const message = wire.read(this.#exchange(outgoing));
      if ('value' in message) return message.value;
      try {
        outgoing = wire.answer((answers?.[message.ask] ?? wire.answers[message.ask] ?? this.#always[message.ask]!)(...message.args));
      } catch (error) {
        outgoing = wire.refusal(error);
      }
    }
  }

  /** Has a copy of the process carry the request out, so that others can run meanwhile. */
  async callInCopy({ operation, args, file, answers }: Request<Value | Promise<Value | void>>, signal: AbortSignal): Promise<Value> {
    const wire = new Wire(file);
    const request = wire.request(operation, args);
    const { socket, pid } = await this.#fork(args[0] ?? null);
    const stop = (): void => void socket.destroy();
    const lines = createInterface({ input: socket });
    let refused: unknown;
    socket.on('close', () => lines.close()).write(request);
    signal.addEventListener('abort', stop);
    try {
      for await (const line of lines) {
        const message = wire.read(line);
        if ('value' in message) return message.value;
        try {
          const answer = answers?.[message.ask] ?? wire.answers[message.ask] ?? this.#always[message.ask]!;
          socket.write(wire.answer(await answer(...message.args)));
        } catch (error) {
          socket.write(wire.refusal((refused = error)));
        }
      }
      if (signal.aborted) this.call({ operation: 'stop', args: [pid] });
      signal.throwIfAborted();
      throw this.#ended();
    } catch (error) {
      // What the plugin merely let through keeps its kind, so that a lost host counts as unreachable.
      throw refused instanceof Error && error instanceof Error && error.message.includes(refused.message) ? refused : error;
    } finally {
      signal.removeEventListener('abort', stop);
      stop();
    }
  }

  close(): void {
    this.#child.kill('SIGKILL');
    closeSync(this.#requests);
    closeSync(this.#replies);
    rmSync(this.#home, { recursive: true, force: true });
  }

  /** `plugin` names the one that the copy is for, which is loaded first so that not every copy has to. */
  async #fork(plugin: Value): Promise<{ socket: Socket; pid: Value }> {
    const address = join(this.#home, String(++this.#forks));
    const server = createServer();
    try {
      await once(server.listen(address), 'listening');
      const pid = this.call({ operation: 'fork', args: [address, plugin] });
      const [socket] = (await once(server, 'connection')) as [Socket];
      return { socket: socket.on('error', () => {}), pid };
    } finally {
      server.close();
    }
  }

  /** The two sides take turns, so a reply ends where the bytes end in a line break. */
  #exchange(outgoing: string): string {
    try {
      writeFileSync(this.#requests, outgoing);
    } catch {
      throw this.#ended();
    }
    let reply = '';
    for (let last = 0; last !== 0x0a;) {
      const length = readSync(this.#replies, this.#chunk);
      if (length === 0) throw this.#ended();
      reply += this.#chunk.toString('latin1', 0, length);
      last = this.#chunk[length - 1]!;
    }
    return reply;
  }

  #ended(): TsibleError {
    const log = join(this.#home, 'log');
    const reason = inspectPath(log) ? readFileSync(log, 'utf8').trim().split('\n').at(-1) : '';
    return new TsibleError(`The Python process that runs plugins has ended. ${reason}`.trim());
  }
}
