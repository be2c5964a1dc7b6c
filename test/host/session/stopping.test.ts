import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { interrupt } from '../../support/interruption.ts';

function locally(count, signals) {
  const hosts = Array.from({ length: count }, (_, index) => `h${index}`);
  const args = ['-c', 'local', '-i', `${hosts.join(',')},`];
  return interrupt({ signals, hosts, args });
}

test('Ctrl-C stops the command of every host', async () => assert.is(await locally(12, ['SIGINT']), 99));

test('so does a second signal, which ends the run at once', () => locally(2, ['SIGINT', 'SIGTERM']));

test('and the death of the controller', () => locally(2, ['SIGKILL']));

test.run();
