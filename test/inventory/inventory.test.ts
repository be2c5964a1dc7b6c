import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadConfig } from '../../src/config/config.ts';
import { expandHosts } from '../../src/inventory/addresses.ts';
import { InventoryVariables } from '../../src/inventory/host-variables.ts';
import { loadInventory } from '../../src/inventory/load-inventory.ts';
import { splitHostLine } from '../../src/inventory/sources/ini.ts';
import { Loader } from '../../src/loader/loader.ts';
import { originOf } from '../../src/values/origins.ts';
import { folderWith } from '../cli/project.ts';

async function open(files, source = 'hosts') {
  const cwd = folderWith(files);
  const warnings = [];
  const warn = (diagnostic) => warnings.push(diagnostic);
  const [config, loader] = [loadConfig({ cwd, env: { HOME: cwd } }), new Loader({ warn })];
  const inventory = await loadInventory({ sources: [source], config, loader, warn, message() {} });
  return { inventory, warnings, variables: new InventoryVariables(inventory, loader, config) };
}

const names = (members) => members.map((member) => member.name);

test('a BOM, CRLF and stray spaces change nothing', async () => {
  const { inventory, warnings } = await open({ hosts: '\uFEFF[web] \r\n\r\n\th1 a=é \r\n[web:vars]\r\nb = 1\r\n' });
  assert.equal(warnings, []);
  assert.equal(names(inventory.match('web')), ['h1']);
  assert.is(inventory.host('h1').vars.get('a'), 'é');
  assert.is(originOf(inventory.groups.get('web').vars, 'b').line, 5);
});

test('a faulty line is reported by number, and its text is not repeated', async () => {
  const { warnings } = await open({ 'hosts.ini': 'h1\nh2 ansible_password=two words\n' }, 'hosts.ini');
  assert.is(warnings[0].cause.origin.line, 2);
  assert.not.match(JSON.stringify(warnings), 'words');
});

test('a host that joins a group leaves ungrouped, and every view follows', async () => {
  const { inventory } = await open({ hosts: 'h1\nh2\n' });
  assert.equal(inventory.groupNames().get('ungrouped'), ['h1', 'h2']);
  assert.equal(names(inventory.match('ungrouped')), ['h1', 'h2']);
  inventory.addHost('h1', 'new');
  inventory.reconcile();
  assert.equal(inventory.groupNames().get('all'), ['h2', 'h1']);
  assert.equal(names(inventory.match('ungrouped')), ['h2']);
  assert.equal(names(inventory.groupsOf(inventory.host('h1'))), ['new']);
});

test('the implicit localhost is outside "all" but gets its variables', async () => {
  const { inventory, variables } = await open({ hosts: 'h1\n', 'group_vars/all': 'a: 1', 'host_vars/localhost.yml': 'b: 2' });
  const [localhost] = inventory.match('localhost');
  assert.equal(names(inventory.match('all')), ['h1']);
  assert.equal(
    variables.layers(localhost, []).map(({ level }) => level),
    ['inventory group_vars/all', 'inventory host vars', 'inventory host_vars'],
  );
});

test('a static inventory that is executable is read, not run', async () => {
  const folder = folderWith({ hosts: 'touch ran=1\n' });
  chmodSync(join(folder, 'hosts'), 0o755);
  const { inventory } = await open({}, join(folder, 'hosts'));
  assert.equal(names(inventory.match('all')), ['touch']);
  assert.equal(readdirSync(inventory.config.cwd), []);
});

test('what looks like a comment after a group variable is kept, with a warning', async () => {
  const { inventory, warnings } = await open({ hosts: '[all:vars]\na=text # note\nb=1 # note\n' });
  assert.equal([...inventory.all.vars.values()], ['text # note', 1n]);
  assert.equal(
    warnings.map(({ origin }) => origin.line),
    [2],
  );
});

test('an empty limit file selects no host', async () => {
  const { inventory } = await open({ hosts: 'h1\n', none: '\n' });
  inventory.limit('@none');
  assert.equal(inventory.match('all'), []);
});

test('a range is refused past its limit', () => {
  assert.throws(() => expandHosts('h[0:99999999999]'), /at most/);
  assert.throws(() => expandHosts('h[0:9999][0:9999]'), /at most/);
});

test('a range gives each of its numbers once', () => {
  const property = fc.property(fc.nat(50), fc.nat(50), (from, count) => {
    const expected = Array.from({ length: count + 1 }, (_, index) => `h${from + index}.x`);
    assert.equal(expandHosts(`h[${from}:${from + count}].x:22`), { names: expected, port: 22 });
  });
  fc.assert(property, { seed: 1 });
});

test('quoted words come back from a host line as they were', () => {
  const property = fc.property(fc.array(fc.string()), (words) => {
    assert.equal(splitHostLine(`${words.map((word) => `"${word.replace(/["\\]/g, '\\$&')}"`).join(' ')} # it's a comment`), words);
  });
  fc.assert(property, { seed: 1 });
});

test("a list of hosts has the text 'None' for its folder", async () => {
  const { inventory } = await open({}, 'a,b');
  assert.is(inventory.host('a').vars.get('inventory_dir'), 'None');
});

test.run();
