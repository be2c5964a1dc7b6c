import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { runTasks } from '../support/playbook.ts';

const env = { ANSIBLE_CACHE_PLUGIN: 'jsonfile', ANSIBLE_CACHE_PLUGIN_CONNECTION: 'cache' };
const SHOW = `- debug: msg="{{ kept | default('gone') }}"`;
// As ansible-core 2.20 writes a string that came from a playbook.
const tagged = { value: '{{ 6 * 7 }}', tags: [{ __ansible_type: 'TrustedAsTemplate' }], __ansible_type: '_AnsibleTaggedStr' };
const cached = { 'cache/s1_a': JSON.stringify({ __payload__: JSON.stringify({ kept: tagged }) }) };

test("cacheable facts are written in Ansible's format", () => {
  const run = runTasks('- set_fact: {kept: [1, 2.0], cacheable: true}', { env });
  assert.is(JSON.parse(run.read('cache/s1_a')).__payload__, '{"kept": [1, 2.0]}');
});

test("Ansible's cache is read, as text", () => {
  assert.match(runTasks(SHOW, { env, files: cached }).stdout, '"msg": "{{ 6 * 7 }}"');
});

test('--flush-cache forgets it', () => {
  assert.match(runTasks(SHOW, { env, files: cached, args: ['--flush-cache'] }).stdout, '"msg": "gone"');
});

test('a damaged cache is named', () => {
  assert.match(runTasks(SHOW, { env, files: { 'cache/s1_a': '{' } }).output, /fact cache of a is damaged/);
});

test.run();
