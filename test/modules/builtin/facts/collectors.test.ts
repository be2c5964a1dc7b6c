import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { distribution } from '../../../../modules/builtin/facts/distribution.ts';
import { selectCollectors } from '../../../../modules/builtin/facts/gather.ts';
import { Survey } from '../../../../modules/builtin/facts/survey.ts';
import { fromPlain, toPlain } from '../../../../src/values/plain.ts';

const cases = (name) => JSON.parse(readFileSync(new URL(`../../../../fixtures/facts/${name}.json`, import.meta.url), 'utf8'));

/** What a collector makes of a host with these files, links and command outputs. */
function collect(collector, { files = {}, links = {}, parts = {}, system = 'Linux', known = {} }) {
  const grepped = Object.entries(files).flatMap(([path, text]) => text.split('\n').map((line) => `${path}:${line}`));
  const listed = Object.entries(links).map(([path, target]) => `1 lrwxrwxrwx 1 0 0 0 Jan  1 00:00 ${path} -> ${target}`);
  const answers = { files: grepped.join('\n'), exists: Object.keys(files).join('\n'), links: listed.join('\n'), ...parts };
  const seen = new Survey(new Map(Object.entries(answers)));
  return toPlain(fromPlain(collector.collect({ seen, identity: { system }, environment: new Map(), known, warn() {} })));
}

// The facts are those that ansible-core 2.20 gives for the same files.
for (const { name, files, facts } of cases('distributions')) {
  test(`recognises ${name}`, () => assert.equal(collect(distribution, { files }), facts));
}

for (const { name, subset, facts, ...host } of cases('hosts')) {
  test(name, () => {
    const found = collect(
      selectCollectors(['all']).find((collector) => collector.name === subset),
      host,
    );
    assert.equal(Object.fromEntries(Object.keys(facts).map((key) => [key, found[key]])), facts);
  });
}

test('gather_subset selects collectors and those that they need', () => {
  const names = (...subsets) => selectCollectors(subsets).map(({ name }) => name);
  assert.equal(names('!all', '!min'), []);
  assert.equal(names('!all', '!min', 'default_ipv4'), ['platform', 'distribution', 'network']);
  assert.equal(names('!all'), names('min'));
  assert.not.ok(names('all', '!hardware').includes('hardware'));
  assert.ok(names('all', '!hardware', 'mounts').includes('hardware'));
  assert.not.ok(names('!hardware').includes('network'));
  assert.throws(() => names('netwrok'), /Bad subset 'netwrok'/);
});

test.run();
