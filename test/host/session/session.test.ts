import { execFileSync, spawnSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { UnreachableError } from '../../../src/errors/errors.ts';
import { encodeText } from '../../../src/host/files/text.ts';
import { openLocalShell } from '../../../src/host/local-shell.ts';
import { prologue, RequestWriter } from '../../../src/host/session/wire.ts';
import { folderWith } from '../../support/playbook.ts';
import { eventually, isGone } from '../../support/processes.ts';
import { SHELLS } from '../shells.ts';

const awkward = fc.string({ unit: fc.constantFrom(...' \n\r\'"\\$`!*;#}%-aé😀\x01\x1e\x7f', '\udc81', '\udcff'), maxLength: 20 });
const failure = (promise) =>
  promise.then(
    () => assert.unreachable('It should have failed.'),
    (error) => error,
  );
const brief = ({ rc, stdout, stderr }) => [rc, stdout, stderr];

for (const [name, executable] of SHELLS) {
  const test = suite(name);
  const { shell, close } = openLocalShell({ executable, environment: { FROM_TASK: 'yes' } });
  test.after(close);

  test('arguments, environment and input arrive byte for byte', async () => {
    const cases = fc.sample(fc.tuple(fc.array(awkward), awkward, fc.uint8Array({ maxLength: 300 }), fc.boolean()), {
      seed: 4,
      numRuns: 60,
    });
    await Promise.all(
      cases.map(async ([args, value, stdin, isolated]) => {
        const reply = await shell.script('printf "%s\\0" "$V" "$@"; cat; exit 7', args, { env: { V: value }, stdin, isolated });
        assert.equal(reply.stdoutBytes, Buffer.concat([encodeText(`${[value, ...args].join('\0')}\0`), stdin]));
        assert.equal([reply.rc, reply.stderr], [7, '']);
      }),
    );
  });

  test('a request that is cut short runs nothing', () => {
    const request = new RequestWriter().request(1, { words: ['echo', 'ran', "it's"] }, 'input\n');
    const run = (text) => spawnSync(executable, { input: Buffer.from(prologue('t') + text, 'latin1'), encoding: 'utf8' }).stdout;
    assert.match(run(request), 'ran');
    for (const length of fc.sample(fc.nat(request.length - 2), { seed: 5, numRuns: 15 }))
      assert.not.match(run(request.slice(0, length)), 'ran');
  });

  test('calls made together run in order, and a bad one spoils no other', async () => {
    const [syntax, missing, reads, last] = await Promise.all([
      shell.script('if then "'),
      shell.exec(['no-such-program']),
      shell.exec(['cat']),
      shell.script('echo "$FROM_TASK"; echo err >&2'),
    ]);
    assert.ok(syntax.rc > 0);
    assert.is(missing.rc, 127);
    assert.equal([reads, last].map(brief), [
      [0, '', ''],
      [0, 'yes\n', 'err\n'],
    ]);
  });

  test('nothing leaks from one call into the next', async () => {
    const look = () => shell.script('pwd; umask; echo "$A$B"');
    const before = await look();
    await shell.script('cd /; umask 777; export B=1; trap "echo late" EXIT; exec >/dev/null', [], {
      cwd: '/tmp',
      umask: '077',
      env: { A: '1' },
    });
    assert.equal(brief(await look()), brief(before));
  });

  test('a signal is told from an exit status', async () => {
    const replies = await Promise.all(['kill -9 $$', 'kill $$', 'exit 137'].map((line) => shell.exec(['sh', '-c', line])));
    assert.equal(replies.map(brief), [
      [-9, '', ''],
      [-15, '', ''],
      [137, '', ''],
    ]);
  });

  test('a command can open its own streams by name', async () => {
    const reply = await shell.exec(['sh', '-c', 'cat /dev/stdin >/dev/stderr; echo out >/dev/stdout'], { stdin: 'in' });
    assert.equal(brief(reply), [0, 'out\n', 'in']);
  });

  test('large input and output stream, and input that is left unread is not run', async () => {
    const bytes = randomBytes(9 * 2 ** 20);
    const hash = createHash('sha1');
    const onStdout = async (chunk) => void hash.update(await Promise.resolve(chunk));
    await shell.exec(['cat'], { stdin: Readable.from([bytes.subarray(0, 5), bytes.subarray(5)]), onStdout });
    assert.is(hash.digest('hex'), createHash('sha1').update(bytes).digest('hex'));
    const replies = await Promise.all([shell.exec(['true'], { stdin: 'echo injected\n'.repeat(1e5) }), shell.exec(['echo', 'next'])]);
    assert.equal(replies.map(brief), [
      [0, '', ''],
      [0, 'next\n', ''],
    ]);
  });

  test('input that breaks off is not taken for the whole', async () => {
    const folder = folderWith();
    const source = Readable.from(
      (async function* () {
        yield Buffer.alloc(5 * 2 ** 20);
        await sleep(50);
        throw new Error('disk failed');
      })(),
    );
    const own = openLocalShell({ executable });
    assert.is((await failure(own.shell.script('cat >part && : >whole', [], { cwd: folder, stdin: source }))).message, 'disk failed');
    await own.close();
    await sleep(50);
    assert.not.ok(existsSync(`${folder}/whole`));
  });

  test('a noisy daemon neither holds up its command nor reaches later replies', async () => {
    const reply = await shell.exec(['sh', '-c', '(while echo noise >&2; do sleep 0.02; done) & echo started']);
    assert.equal([reply.rc, reply.stdout], [0, 'started\n']);
    assert.equal(brief(await shell.script('sleep 0.1; echo quiet')), [0, 'quiet\n', '']);
  });

  test('an abort stops the command and what it started', async () => {
    const controller = new AbortController();
    const own = openLocalShell({ executable, signal: controller.signal });
    let pid;
    const onStdout = (chunk) => {
      pid = Number(chunk);
      controller.abort(new Error('enough'));
    };
    assert.is((await failure(own.shell.exec(['sh', '-c', 'sleep 600 & echo $!; wait'], { onStdout }))).message, 'enough');
    await own.close();
    await eventually(() => isGone(pid), 'The command lives on.');
  });

  test('the next call works after a time-out, or the death of the shell', async () => {
    assert.match((await failure(shell.exec(['sleep', '60'], { timeout: 0.05 }))).message, 'did not finish');
    assert.instance(await failure(shell.script('kill -9 $$')), UnreachableError);
    assert.is((await shell.exec(['echo', 'back'])).stdout, 'back\n');
  });

  test('what no shell can carry is refused', async () => {
    assert.match((await failure(shell.exec(['echo', 'a\0b']))).message, 'null byte');
    assert.match((await failure(shell.exec(['true'], { env: { 'A;B': '' } }))).message, 'not a valid name');
  });

  test('the temporary folder is private, and goes with the shell', async () => {
    const own = openLocalShell({ executable });
    const folder = await own.shell.temporaryDirectory();
    assert.is(statSync(folder).mode & 0o777, 0o700);
    await own.close();
    assert.not.ok(existsSync(folder));
  });

  test('it knows who it is, and can talk to a process', async () => {
    const { uid, cwd, system } = await shell.identity();
    assert.equal([uid, cwd, system], [process.getuid(), process.cwd(), execFileSync('uname', { encoding: 'utf8' }).trim()]);
    assert.is((await shell.environment()).get('FROM_TASK'), 'yes');
    const child = await shell.spawn(['sh', '-c', 'read word; echo "$word $FROM_TASK"; exit 3']);
    child.write(Buffer.from('hello\n'));
    assert.is(String((await once(child.stdout, 'data'))[0]), 'hello yes\n');
    assert.equal(await child.ended, { rc: 3, stderr: '' });
  });

  test.run();
}
