// Runs the uvu suites, each file in a process of its own, and ends with the totals.
//   tsx test/run.ts [--system] [PATTERN]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import pLimit from 'p-limit';

const TIMEOUT_MS = 600_000;
const { values, positionals } = parseArgs({ allowPositionals: true, options: { system: { type: 'boolean', default: false } } });
const pattern = new RegExp(positionals.join('|'));
const files = readdirSync(import.meta.dirname, { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.test.ts') && file.startsWith('system/') === values.system && pattern.test(file))
  .toSorted();

async function runFile(file) {
  const started = performance.now();
  const env = { ...process.env, NO_COLOR: '1' };
  const child = spawn(process.execPath, ['--import', 'tsx', join(import.meta.dirname, file)], {
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: TIMEOUT_MS,
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const [status] = await once(child, 'close');
  const count = (label) => Number([...output.matchAll(new RegExp(`^ +${label}: +(\\d+)`, 'gm'))].at(-1)?.[1] ?? 0);
  const passed = count('Passed');
  const failed = Math.max(count('Total') - passed, status === 0 && passed > 0 ? 0 : 1);
  console.log(`${failed ? 'FAIL' : 'ok  '} ${file}: ${passed} in ${((performance.now() - started) / 1000).toFixed(1)} s`);
  if (failed) console.log(output);
  return { passed, failed };
}

const results = await pLimit(availableParallelism()).map(files, runFile);
const total = (key) => results.reduce((sum, result) => sum + result[key], 0);
console.log(`${total('passed')} passed, ${total('failed')} failed`);
process.exitCode = total('failed') || !total('passed') ? 1 : 0;
