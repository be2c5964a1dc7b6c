// Holds every ansible.builtin module's options against those that real Ansible documents.
import { execFileSync } from 'node:child_process';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { catalog } from '../../../src/plugins/catalog.generated.js';

/** The engine reads these as keywords of a play. */
const NOT_MODULES = new Set(['import_playbook', 'import_role', 'import_tasks', 'include_role', 'include_tasks', 'meta']);
/** The manual's names for a module's free text. */
const NOT_OPTIONS = new Set(['free_form', 'free-form', 'key_value']);

function ansibleDoc(...args) {
  return JSON.parse(
    execFileSync('ansible-doc', ['--json', '--type', 'module', ...args], { stdio: ['ignore', 'pipe', 'ignore'], maxBuffer: 1 << 26 }),
  );
}

const shortName = (name) => name.replace('ansible.builtin.', '');
const names = Object.keys(ansibleDoc('--list', 'ansible.builtin')).filter((name) => !NOT_MODULES.has(shortName(name)));

/** The same text for `no` and `false`, or `5` and `'5'`, as the manual writes them either way. */
function spelled(value) {
  const text = String(value ?? '')
    .toLowerCase()
    .replace('\n', '\\n');
  return { yes: 'true', no: 'false' }[text] ?? text;
}

function faultsOf(name, documented, options) {
  const [, option] = Object.entries(options).find(([ours, { aliases = [] }]) => ours === name || aliases.includes(name)) ?? [];
  if (!option) return [`${name} is missing`];
  const spellings = Object.entries(options).flatMap(([ours, one]) => (one === option ? [ours, ...(one.aliases ?? [])] : []));
  const choices = Array.isArray(documented.choices) ? documented.choices : Object.keys(documented.choices ?? {});
  const allowed = (option.enum ?? option.items?.enum)?.map(spelled);
  const differs =
    option.default !== undefined && (documented.default ?? null) !== null && spelled(option.default) !== spelled(documented.default);
  return [
    ...(documented.aliases ?? []).filter((alias) => !spellings.includes(alias)).map((alias) => `${name} lacks the alias ${alias}`),
    ...choices.filter((choice) => allowed && !allowed.includes(spelled(choice))).map((choice) => `${name} lacks the choice ${choice}`),
    ...(differs ? [`${name} defaults to ${option.default}, not ${documented.default}`] : []),
  ];
}

test('Ansible lists its modules', () => assert.ok(names.length > 60));

for (const [name, { doc }] of Object.entries(ansibleDoc(...names))) {
  test(`${name} has every option, alias and choice`, () => {
    const entry = catalog.find(
      (one) => one.kind === 'module' && one.collection === 'ansible.builtin' && one.names.includes(shortName(name)),
    );
    assert.ok(entry, 'The module is missing.');
    const { options } = entry.load();
    const documented = Object.entries(doc.options ?? {}).filter(([option]) => !NOT_OPTIONS.has(option));
    assert.equal(
      documented.flatMap(([option, about]) => faultsOf(option, about, options)),
      [],
    );
  });
}

test.run();
