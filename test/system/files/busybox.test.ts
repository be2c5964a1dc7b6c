import { execFileSync } from 'node:child_process';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { testFileCases } from '../../support/file-cases.ts';
import { folderWith, runTasks } from '../../support/playbook.ts';

// The host's shell starts in a mount namespace of its own, in which every folder of programs holds BusyBox alone.
const tools = folderWith();
execFileSync(
  'sh',
  ['-ec', 'cp "$(command -v busybox)" .; for name in $(./busybox --list); do [ -e "$name" ] || ln -s busybox "$name"; done'],
  { cwd: tools },
);
const enter = `for folder in /usr/local/bin /usr/local/sbin /usr/sbin /usr/bin; do ${tools}/mount --bind ${tools} $folder; done; exec /bin/sh "$@"`;
const shell = `${folderWith({ sh: `#!/bin/sh\nPATH=/usr/bin exec unshare -m sh -ec '${enter}' sh "$@"\n` })}/sh`;

test('the host has only BusyBox', () => {
  const { output } = runTasks('- shell: stat --help 2>&1 | head -1; ! command -v python3', {
    args: ['-v', '-e', `ansible_shell_executable=${shell}`],
  });
  assert.match(output, 'BusyBox v');
  assert.match(output, 'failed=0');
});

test.run();

testFileCases(['builtin.yml', 'general.yml', 'posix.yml', 'tools.yml'], { title: 'BusyBox', vars: { ansible_shell_executable: shell } });
testFileCases(['tools.yml'], { title: 'GNU' });
