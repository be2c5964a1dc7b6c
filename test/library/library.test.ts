import { rejects } from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { library, sdk } from '../support/built.ts';
import { folderWith } from '../support/playbook.ts';

const { loadInventory, renderTemplate, renderTemplateFile, runPlaybook, TsibleError } = library;

function project(files = {}, env = {}) {
  const cwd = folderWith({ hosts: 'a ansible_connection=local\n', ...files });
  return { cwd, env: { PATH: process.env.PATH, HOME: cwd, ...env }, inventory: 'hosts' };
}

const plays = (...tasks) => ({ plays: [{ hosts: 'all', gather_facts: false, tasks }] });

async function eventsOf(playbook, options) {
  const events = [];
  const result = await runPlaybook(playbook, { ...options, onEvent: (event) => events.push(event) });
  return { result, events, results: events.filter(({ type }) => type === 'result').map((event) => event.result) };
}

test('events and the result are plain data', async () => {
  const { result, events } = await eventsOf(
    plays(
      { debug: { msg: '{{ item }}' }, loop: [{ n: 1 }] },
      { set_stats: { data: { count: 2 } } },
      { fail: { msg: 'ignored' }, ignore_errors: true },
      { block: [{ fail: { msg: 'rescued' } }], rescue: [{ fail: { msg: 'real' } }] },
    ),
    project(),
  );
  assert.equal(events.find(({ type }) => type === 'item').label, { n: 1 });
  assert.equal(events.find(({ type }) => type === 'task-start').task.args, { msg: '{{ item }}' });
  assert.equal(events.at(-1).custom, { _run: { count: 2 } });
  assert.equal(events.at(-1).hosts, result.hosts);
  assert.equal([result.ok, result.exitCode, result.failures.map((event) => event.result.msg)], [false, 2, ['real']]);
  assert.not.throws(() => JSON.stringify(events));
});

test('two runs at once keep their own folders, settings, variables and plugins', async () => {
  const meeting = folderWith();
  const run = (own, other, forks) =>
    eventsOf(
      plays(
        {
          shell: `touch ${meeting}/${own}; until [ -f ${meeting}/${other} ]; do sleep 0.02; done; cat name; echo " $WHO"`,
          timeout: 30,
          register: 'met',
        },
        { debug: { msg: ['{{ met.stdout }}', '{{ who | mark }}', '{{ ansible_forks }}', '{{ lookup("env", "WHO") }}'] } },
      ),
      {
        ...project({ name: own }, { WHO: own }),
        extraVars: { who: own },
        settings: { DEFAULT_FORKS: forks },
        plugins: [sdk.defineFilter({ name: 'mark', summary: '', apply: (text) => `${text}/${own}` })],
      },
    );
  const [one, two] = await Promise.all([run('one', 'two', 1), run('two', 'one', 2)]);
  assert.equal(one.results[1].msg, ['one one', 'one/one', 1, 'one']);
  assert.equal(two.results[1].msg, ['two two', 'two/two', 2, 'two']);
});

test('a signal stops a running command and what follows', async () => {
  const [stop, options] = [new AbortController(), project()];
  const onEvent = (event) => event.type === 'output' && stop.abort();
  const playbook = plays({ shell: 'echo started; sleep 600' }, { command: 'touch later' });
  const { aborted, ok } = await runPlaybook(playbook, { ...options, live: true, onEvent, signal: stop.signal });
  assert.equal([aborted, ok, existsSync(join(options.cwd, 'later'))], [true, false, false]);
});

test("a listener's error ends the run, though the play ignores errors", async () => {
  const options = project();
  const onEvent = (event) => event.type === 'result' && assert.unreachable('from the listener');
  await rejects(
    runPlaybook(plays({ ping: null, ignore_errors: true }, { command: 'touch later' }), { ...options, onEvent }),
    /from the listener/,
  );
  assert.not(existsSync(join(options.cwd, 'later')));
});

test('bad input rejects with its place, in the class that the SDK has too', async () => {
  const options = project({ 'site.yml': '- hosts: all\n  taks: []\n' });
  const error = await runPlaybook('site.yml', options).catch((fault) => fault);
  assert.instance(error, TsibleError);
  assert.instance(error, sdk.TsibleError);
  assert.equal([error.origin.file, error.origin.line, error.exitCode], [join(options.cwd, 'site.yml'), 2, 4]);
});

test('vault passwords come from options and from the settings of the folder', async () => {
  const vault = sdk.encrypt('word: opened', { id: 'default', password: Buffer.from('pw') });
  const files = { 'group_vars/all.yml': vault, pass: 'pw\n' };
  const word = async (options) => (await loadInventory('hosts', options)).hosts.a.vars.word;
  assert.is(await word({ ...project(files), vaultPassword: 'pw' }), 'opened');
  assert.is(await word(project({ ...files, 'ansible.cfg': '[defaults]\nvault_identity_list = dev@pass\n' })), 'opened');
  await rejects(word(project(files)), TsibleError);
});

test('an inventory has groups, variables and patterns', async () => {
  const options = project({ hosts: '[web]\nw[1:2]\n[all_web:children]\nweb\n', 'host_vars/w1.yml': 'url: "{{ later }}"' });
  const inventory = await loadInventory('hosts', options);
  assert.equal(inventory.hosts.w1, { groups: ['all_web', 'web'], vars: { url: '{{ later }}' } });
  assert.equal(inventory.groups.all_web, { hosts: ['w1', 'w2'], children: ['web'] });
  assert.equal(inventory.match('web:!w1'), ['w2']);
  await rejects(loadInventory('missing', options), TsibleError);
});

test('templates render with variables that stay text', async () => {
  const options = project({ hosts: 'a port=80\n', 'page.j2': '{% if port %}\n{{ port }} {{ text }}\n{% endif %}\n' });
  assert.equal(await renderTemplate('{{ [n + 1, text] }}', { n: 1, text: '{{ 1 }}' }, options), [2, '{{ 1 }}']);
  assert.is(await renderTemplateFile('page.j2', { text: 'x' }, { ...options, host: 'a' }), '80 x\n');
  await rejects(renderTemplate('{{ missing }}', {}, options), /'missing' is undefined/);
  await rejects(renderTemplate('x', {}, { ...options, host: 'b' }), /'b' is not in the inventory/);
});

test('an inventory plugin gets checked options, and what it returns stays text', async () => {
  const plugin = (load) => sdk.defineInventory({ name: 'cloud', summary: '', options: { token: { type: 'string', secret: true } }, load });
  const read = async (text, load) => {
    const events = [];
    const options = {
      ...project({ 'cloud.yml': `plugin: cloud\n${text}` }),
      plugins: [plugin(load)],
      onEvent: (event) => events.push(event),
    };
    const inventory = await loadInventory('cloud.yml', options).catch(() => undefined);
    return { inventory, options, said: JSON.stringify(events) };
  };
  const good = await read('token: "{{ 6 * 7 }}"', ({ args }) => ({ hosts: { h: { token: args.token, tag: '{{ 1 }}' } } }));
  assert.is(good.inventory.hosts.h.vars.token, '42');
  assert.is(await renderTemplate('{{ tag }}', {}, { ...good.options, inventory: 'cloud.yml', host: 'h' }), '{{ 1 }}');
  assert.match((await read('tokn: x', () => ({}))).said, "Did you mean 'token'");
  assert.match((await read('', () => ({ hosts: ['h'] }))).said, 'must return');
  assert.match((await read('token: hunter22', ({ args }) => sdk.fail(`refused ${args.token}`))).said, 'refused ********');
});

test.run();
