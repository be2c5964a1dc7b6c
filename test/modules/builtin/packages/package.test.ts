import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, runTasks } from '../../../support/playbook.ts';

/** Runs tasks beside stand-ins for a host's tools, which note each call in `calls`. */
function runWithTools(tasks, tools) {
  const noting = Object.entries(tools).map(([name, body]) => [name, `#!/bin/sh\nprintf "%s\\n" "${name} $*" >>calls\n${String(body)}\n`]);
  const ran = runTasks(tasks, { files: { calls: '' }, env: { PATH: `${folderWith(Object.fromEntries(noting))}:${process.env.PATH}` } });
  return { ...ran, calls: ran.read('calls').split('\n').filter(Boolean) };
}

const DPKG = {
  'dpkg-query': String.raw`printf 'dpkg\tamd64\tinstall ok installed\t1\nsample\tall\tinstall ok installed\t1.5\n'`,
  'apt-get': '',
  'apt-cache': '',
};

test('apt asks only dpkg, once, when there is nothing to install', () => {
  const { status, output, calls } = runWithTools('- apt: { name: [sample, sample>=1.2, sample=1.5], cache_valid_time: 99999999999 }', DPKG);
  assert.is(status, 0, output);
  assert.match(output, 'changed=0');
  assert.equal(
    calls.map((call) => call.split(' ')[0]),
    ['dpkg-query'],
  );
});

test('a name is never taken for a flag', () => {
  const { status, output, calls } = runWithTools('- apt: { name: --reinstall }', DPKG);
  assert.is(status, 2);
  assert.match(output, "No package matching '--reinstall'");
  assert.not.match(calls.join(), '--reinstall');
});

const CASES = [
  { use: 'apk', state: 'present', tools: { apk: '[ "$1" != info ] || [ "$3" = here ]' }, last: 'apk add gone' },
  { use: 'apk', state: 'latest', tools: { apk: '[ "$1" != version ] || echo "here-1.0-r0  < 1.1-r0"' }, last: 'apk add --upgrade here' },
  {
    use: 'pacman',
    state: 'absent',
    tools: { pacman: 'case $* in --query*gone) exit 1; esac' },
    last: 'pacman --noconfirm --noprogressbar --remove here',
  },
  {
    use: 'zypper',
    state: 'absent',
    tools: { rpm: '[ "$2" = here ]', zypper: '' },
    last: 'zypper --quiet --non-interactive remove --type package -- here',
  },
];

for (const { use, state, tools, last } of CASES) {
  test(`package has ${use} make only what is needed ${state}`, () => {
    const { output, calls } = runWithTools(`- package: { name: [here, gone], state: ${state}, use: ${use} }`, tools);
    assert.match(output, 'changed=1');
    assert.is(calls.at(-1), last);
  });
}

test.run();
