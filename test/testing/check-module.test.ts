import { rejects } from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { sdk, testing } from '../support/built.ts';

const { change, defineModule, fail, unchanged } = sdk;
const { checkModule, runModule, TestHost } = testing;
const moduleOf = (plan) => defineModule({ name: 'sample', summary: '', plan });
const once =
  (apply) =>
  async ({ host }) =>
    (await host.stat('done')) ? unchanged() : change({ apply: () => apply(host) });

const FAULTY = {
  'Check mode changed: early': async ({ host }) => unchanged(await host.write('early', '')),
  'Check mode changed: kept': async ({ host }) => unchanged(await host.setPermissions([{ path: 'kept', mode: 0o700 }])),
  'the second run reported a change': ({ host }) => change({ apply: () => host.write('kept', 'same') }),
  'reported no change, but changed: kept': once(async (host) => ({ changed: false, nothing: await host.remove('kept') })),
  "Check mode reported 'ok', but the real run 'changed'": (context) => (context.task.checkMode ? unchanged() : once(() => {})(context)),
  'The first run failed: "no luck"': once(() => fail('no luck')),
  'must return unchanged': () => ({ changed: true }),
};

for (const [fault, plan] of Object.entries(FAULTY)) {
  test(`checkModule finds: ${fault}`, () => rejects(checkModule(moduleOf(plan), {}, { files: { kept: 'x' } }), new RegExp(fault)));
}

test('a bundled module passes, with its diff and files', async () => {
  const run = await checkModule('lineinfile', (folder) => ({ path: `${folder}/etc/a`, line: '{{ b }}' }), { files: { 'etc/a': 'a\n' } });
  assert.equal(
    [run.status, run.files, run.touched, run.diffs[0].after],
    ['changed', { 'etc/a': 'a\n{{ b }}\n' }, ['etc/a'], 'a\n{{ b }}\n'],
  );
});

test('a scripted host has programs, facts and variables', async () => {
  const module = moduleOf(async ({ host, task }) =>
    unchanged({ said: (await host.run(['tool', task.fact('distribution'), task.variable('v'), ''])).stdout }),
  );
  const run = await runModule(module, {}, { commands: { tool: 'echo $#' }, facts: { distribution: 'Debian' }, variables: { v: 'a b\n' } });
  assert.equal([run.result.said, run.calls], ['3\n', [['tool', 'Debian', 'a b\n', '']]]);
});

test('a host keeps its files until it is closed', async () => {
  const host = new TestHost({ files: { 'empty/': '' } });
  await host.run('copy', { dest: 'empty/a', content: 'x' });
  assert.equal((await host.run('file', { path: 'empty', state: 'absent' })).touched, ['empty', 'empty/a']);
  host.close();
  assert.not(existsSync(host.folder));
});

test.run();
