import { pbkdf2Sync } from 'node:crypto';

/** The cipher key, the signing key and the counter, in a row. */
const KEY_BYTES = 80;
const SETTINGS = [10_000, KEY_BYTES, 'sha256'] as const;

export interface Derivation {
  readonly password: Uint8Array;
  readonly salt: Uint8Array;
}

export function deriveKeys({ password, salt }: Derivation): Buffer {
  return pbkdf2Sync(password, salt, ...SETTINGS);
}

const IN_THREAD_POOL = `const { derivations, settings, keys, done } = require('node:worker_threads').workerData;
const derive = require('node:util').promisify(require('node:crypto').pbkdf2);
const all = derivations.map(async ({ password, salt }, at) => keys.set(await derive(password, salt, ...settings), at * settings[1]));
Promise.all(all).then(() => Atomics.notify(done.fill(1), 0));`;

/** Uses all cores. Files are read where nothing can be awaited, so a worker does the awaiting. Gives none if the worker does not answer. */
export function deriveManyKeys(derivations: readonly Derivation[]): Buffer[] {
  const { Worker } = process.getBuiltinModule('node:worker_threads');
  const keys = new Uint8Array(new SharedArrayBuffer(derivations.length * KEY_BYTES));
  const done = new Int32Array(new SharedArrayBuffer(4));
  const workerData = { derivations, settings: SETTINGS, keys, done };
  new Worker(IN_THREAD_POOL, { eval: true, execArgv: [], workerData }).on('error', () => {}).unref();
  if (Atomics.wait(done, 0, 0, 2000 + 50 * derivations.length) === 'timed-out') return [];
  return derivations.map((_, index) => Buffer.from(keys.subarray(index * KEY_BYTES, (index + 1) * KEY_BYTES)));
}
