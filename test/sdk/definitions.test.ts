import { rejects } from 'node:assert/strict';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { library, sdk } from '../support/built.ts';
import { runTasks } from '../support/playbook.ts';

const MISTAKES = [
  [{ options: { key: { no_log: true } } }, "unknown keyword 'no_log'. Write 'secret'."],
  [{ options: { key: { secert: true } } }, "Did you mean 'secret'?"],
  [{ options: { key: { type: 'str' } } }, "Write 'string'."],
  [{ options: { key: { required: true } } }, "List its name under 'required'"],
  [{ options: { key: 'string' } }, 'must be an object'],
  [{ options: { keys: { type: 'array', items: { properties: { a: { choices: [] } } } } } }, "Write 'enum'."],
  [{ mutually_exclusive: [] }, "like 'mutuallyExclusive'"],
  [{ plan: undefined }, "needs a function named 'plan'"],
  [{ name: undefined }, "needs a 'name'"],
];

for (const [fields, message] of MISTAKES) {
  test(`a definition is refused: ${message}`, () => {
    assert.throws(
      () => sdk.defineModule({ name: 'sample', plan: sdk.unchanged, ...fields }),
      (error) => error.message.includes(message),
    );
  });
}

test('a promise from a filter, or a lookup that gives no list, is an error', async () => {
  const plugins = [
    sdk.defineFilter({ name: 'later', apply: async () => sdk.fail('lost') }),
    sdk.defineLookup({ name: 'one', run: () => 'x' }),
  ];
  await rejects(library.renderTemplate('{{ 1 | later }}', {}, { plugins }), ({ cause }) => /returned a promise/.test(cause.message));
  await rejects(library.renderTemplate('{{ lookup("one") }}', {}, { plugins }), ({ cause }) => /must return an array/.test(cause.message));
});

test("an output's error is a warning, and its promises are waited for", () => {
  const output = `import { defineOutput } from 'tsible/sdk';
    export default defineOutput({ name: 'slow', stdout: true, options: { wait: { type: 'integer' } }, start: ({ args, print }) => ({
      async handle(event) {
        if (event.type === 'play-start') throw new Error('broken');
        await new Promise((resolve) => setTimeout(resolve, args.wait));
        if (event.type === 'result') print(JSON.stringify([args.wait, event.result.msg]));
      },
    }) });`;
  const env = { ANSIBLE_STDOUT_CALLBACK: 'slow', ANSIBLE_CALLBACK_SLOW_WAIT: '50' };
  const run = runTasks('- debug: { msg: { n: 1 } }', { files: { 'callback_plugins/slow.js': output }, env });
  assert.equal([run.status, run.stdout], [0, '[50,{"n":1}]\n'], run.output);
  assert.match(run.stderr, /The output 'slow' failed.*broken/);
});

test.run();
