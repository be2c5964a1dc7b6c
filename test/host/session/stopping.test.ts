import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { openLocalShell } from '../../../src/host/local-shell.ts';
import { assertFails } from '../../support/connections.ts';
import { interrupt } from '../../support/interruption.ts';
import { eventually, isGone } from '../../support/processes.ts';

function locally(count, signals) {
  const hosts = Array.from({ length: count }, (_, index) => `h${index}`);
  const args = ['-c', 'local', '-i', `${hosts.join(',')},`];
  return interrupt({ signals, hosts, args });
}

test('Ctrl-C stops the command of every host', async () => assert.is(await locally(12, ['SIGINT']), 99));

test('so does a second signal, which ends the run at once', () => locally(2, ['SIGINT', 'SIGTERM']));

test('and the death of the controller', () => locally(2, ['SIGKILL']));

test('a command is stopped although the end of input waits behind what it does not read', async () => {
  const controller = new AbortController();
  const { shell, close } = openLocalShell({ signal: controller.signal });
  let pid;
  const onStdout = (chunk) => {
    pid = Number(chunk);
    controller.abort(new Error('enough'));
  };
  const stdin = Buffer.alloc(4 * 2 ** 20);
  await assertFails(shell.exec(['sh', '-c', 'head -c 1 >/dev/null; echo $$; exec sleep 600'], { stdin, onStdout }), /enough/);
  await close();
  await eventually(() => isGone(pid), 'The command lives on.');
});

test.run();
