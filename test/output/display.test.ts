import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadConfig } from '../../src/config/config.ts';
import { hunkLines } from '../../src/output/diffs.ts';
import { Display } from '../../src/output/display.ts';
import { harmless } from '../../src/output/terminal.ts';
import { folderWith } from '../cli/project.ts';

function shown(show, { files = {}, env = {}, columns } = {}) {
  const cwd = folderWith(files);
  let text = '';
  show(new Display(loadConfig({ cwd, env: { HOME: cwd, ...env } }), { columns, write: (_, part) => (text += part), flush() {} }), cwd);
  return text.replaceAll(cwd, '');
}

const errorAt = (line, column) => (display, cwd) =>
  display.error({ message: 'Outer.', cause: { message: 'inner', origin: { file: join(cwd, 'a.yml'), line, column } } }, { host: 'h1' });

test('colour is for a screen, unless it is turned off', () => {
  const ok = (display) => display.line('ok', 'COLOR_OK');
  assert.is(shown(ok), 'ok\n');
  assert.is(shown(ok, { columns: 80 }), '\x1b[32mok\x1b[39m\n');
  assert.is(shown(ok, { columns: 80, env: { NO_COLOR: '1' } }), 'ok\n');
  assert.is(shown(ok, { env: { ANSIBLE_FORCE_COLOR: '1', ANSIBLE_COLOR_OK: 'color208' } }), '\x1b[38;5;208mok\x1b[39m\n');
});

test('control characters are spelled out, and JSON keeps its meaning', () => {
  assert.is(
    shown((display) => display.line('a\x1b[2J\rb\x9b\tc')),
    'a\\u001b[2J\\u000db\\u009b\tc\n',
  );
  fc.assert(
    fc.property(fc.string({ unit: 'binary-ascii' }), (text) => JSON.parse(harmless(JSON.stringify(text))) === text),
    { seed: 1 },
  );
});

test('CRLF is printed as a plain line end', () => {
  assert.is(
    shown((display) => display.line('a\r\nb\r\n')),
    'a\nb\n',
  );
  assert.is(
    shown((display) => display.spans([['+a\r\n', 'COLOR_DIFF_ADD'], '+b\r\n'])),
    '+a\n+b\n',
  );
});

test('an error shows its place, its line and a caret', () => {
  const expected = '[ERROR]: Outer: inner\nOrigin: /a.yml:2:4, on host h1\n\n2 b: {{ x }}\n     ^\n\n';
  assert.is(shown(errorAt(2, 4), { files: { 'a.yml': 'a: 1\nb: {{ x }}\n' } }), expected);
});

for (const content of ['$ANSIBLE_VAULT;1.1;AES256\nhidden\n', '- no_log: true\n  shell: hidden\n', '\nh1 ansible_password=hidden\n']) {
  test(`no excerpt is shown of ${JSON.stringify(content)}`, () => {
    assert.is(shown(errorAt(2, 1), { files: { 'a.yml': content } }), '[ERROR]: Outer: inner\nOrigin: /a.yml:2:1, on host h1\n\n');
  });
}

test('a warning is shown once', () => {
  assert.is(
    shown((display) => [1, 2].forEach(() => display.warning({ message: 'w' }))),
    '[WARNING]: w\n',
  );
});

test('the log gets the lines without colour', () => {
  const check = (display, cwd) => {
    display.line('failed', 'COLOR_ERROR');
    assert.match(readFileSync(join(cwd, 'log'), 'utf8'), /^\d{4}-\d\d-\d\d [\d:]{8},\d{3} p=\d+ u=\S+ n=ansible ERROR\| failed\n$/);
  };
  shown(check, { columns: 80, env: { ANSIBLE_LOG_PATH: 'log' } });
});

test('hunks are headed as difflib heads them', () => {
  assert.equal(hunkLines('', 'a\nb', 3), ['@@ -0,0 +1,2 @@', '+a', '+b', '\\ No newline at end of file']);
  assert.equal(hunkLines('a\n', 'b\n', 3), ['@@ -1 +1 @@', '-a', '+b']);
  assert.equal(hunkLines('a\nb\nc\n', 'a\nc\n', 0), ['@@ -2 +1,0 @@', '-b']);
});

test('the longest common run is kept first, as by difflib', () => {
  assert.equal(hunkLines('a\n\nb\nc\n', 'a\n\nx\n\nb\nc\n', 0), ['@@ -1,0 +2,2 @@', '+', '+x']);
});

test('each of thousands of scattered changes has its own hunk', () => {
  const text = (mark) => Array.from({ length: 40_000 }, (_, index) => `${index}${index % 10 === 5 ? mark : ''}\n`).join('');
  const lines = hunkLines(text(''), text('!'), 1);
  assert.is(lines.length, 4000 * 5);
  assert.equal(lines.slice(-5), ['@@ -39995,3 +39995,3 @@', ' 39994', '-39995', '+39995!', ' 39996']);
});

test('applying the hunks gives the new text', () => {
  const text = fc.array(fc.constantFrom('a', 'b', '1:', '\n'), { maxLength: 40 }).map((parts) => parts.join(''));
  const holds = (before, after) => applyPatch(before, ['--- a', '+++ b', ...hunkLines(before, after, 3), ''].join('\n')) === after;
  fc.assert(fc.property(text, text, holds), { seed: 1 });
});

test.run();
