import { createInterface } from 'node:readline';
import { UnreachableError } from '../../../errors/errors.ts';
import type { HostProcess, Shell } from '../../../host/shell.ts';
import type { Job } from '../../../sdk/module.ts';
import type { Output } from '../../foreign/call.ts';
import source from './fork-server.py';
import type { Payload } from './payload.ts';

export interface Request {
  readonly payload: Payload;
  /** JSON. */
  readonly arguments: string;
  readonly job: Job | undefined;
  readonly signal: AbortSignal;
}

type Reply = Output & { readonly id: number; readonly stale?: boolean };
type Answer = Output | 'stale';

const SOURCE = Buffer.from(source);
/** It must not read past the server's text, since requests follow. */
const BOOTSTRAP = `import os\ns=b''\nwhile len(s)<${SOURCE.length}:s+=os.read(0,${SOURCE.length}-len(s)) or os._exit(1)\nexec(s) # tsible`;
const decode = (base64: string): string => Buffer.from(base64, 'base64').toString();

/** One warm Python on a host, which runs any number of calls at once. */
export class ForkServer {
  readonly #process: Promise<HostProcess>;
  readonly #sent = new Map<string, string>();
  readonly #waiting = new Map<number, { resolve: (answer: Answer) => void; reject: (error: unknown) => void }>();
  #calls = 0;
  #retired = false;

  constructor(host: Shell, interpreter: readonly string[]) {
    this.#process = host.spawn([...interpreter, '-c', BOOTSTRAP]).then((process) => this.#attend(process));
    this.#process.catch((error: unknown) => {
      this.#retired = true;
      for (const { reject } of this.#waiting.values()) reject(error);
    });
  }

  /** Two roles may each have a file of one name, and one Python cannot hold both. */
  accepts({ files }: Payload): boolean {
    return !this.#retired && Object.entries(files).every(([path, content]) => (this.#sent.get(path) ?? content) === content);
  }

  /** Ends it once its calls have ended. */
  retire(): void {
    this.#retired = true;
    this.#rest();
  }

  /** `stale` means that nothing was run, because the host has changed in a way that only a new Python would see. */
  async run({ payload, arguments: args, job, signal }: Request): Promise<Answer> {
    signal.throwIfAborted();
    const id = ++this.#calls;
    const files = Object.entries(payload.files).filter(([path]) => !this.#sent.has(path));
    for (const [path, content] of files) this.#sent.set(path, content);
    const { name, profile, preload } = payload;
    const abort = (): void => {
      this.#send({ id, kill: true });
      this.#waiting.get(id)?.reject(signal.reason);
    };
    signal.addEventListener('abort', abort);
    try {
      return await new Promise<Answer>((resolve, reject) => {
        this.#waiting.set(id, { resolve, reject });
        this.#send({ id, name, profile, files: Object.fromEntries(files), preload: files.length > 0 ? preload : [], arguments: args, job });
      });
    } finally {
      signal.removeEventListener('abort', abort);
      this.#waiting.delete(id);
      this.#rest();
    }
  }

  #use(action: (process: HostProcess) => void): void {
    this.#process.then(action, () => {});
  }

  #send(request: object): void {
    this.#use((process) => {
      process.ref();
      process.write(Buffer.from(`${JSON.stringify(request)}\n`));
    });
  }

  #rest(): void {
    this.#use((process) => this.#waiting.size === 0 && (this.#retired ? process.close() : process.unref()));
  }

  #attend(process: HostProcess): HostProcess {
    process.write(SOURCE);
    createInterface({ input: process.stdout }).on('line', (line) => line.startsWith('\x1e') && this.#hear(line.slice(1)));
    void process.ended.then(({ rc, stderr }) => {
      this.#retired = true;
      const lost = `The connection was lost while a Python module was running. ${stderr}`.trim();
      for (const { resolve, reject } of this.#waiting.values()) {
        if (rc === -1 || rc === 255) reject(new UnreachableError(lost));
        else resolve({ rc, stdout: '', stderr });
      }
    });
    return process;
  }

  #hear(line: string): void {
    try {
      const { id, stale, rc, stdout, stderr } = JSON.parse(line) as Reply;
      if (stale) this.#retired = true;
      this.#waiting.get(id)?.resolve(stale ? 'stale' : { rc, stdout: decode(stdout), stderr: decode(stderr) });
    } catch {
      // A reply that was cut short. Closing fails the calls that wait.
      this.#use((process) => process.close());
    }
  }
}
