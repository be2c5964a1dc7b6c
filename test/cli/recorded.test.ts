import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { folderWith, runIn } from './project.ts';

const fixture = (name) => readFileSync(new URL(`../../fixtures/cli/${name}`, import.meta.url), 'utf8');
const recorded = JSON.parse(fixture('recorded.json'));

for (const [name, { files, commands }] of Object.entries(parse(fixture('projects.yml')))) {
  const folder = folderWith(files);
  for (const line of commands) {
    test(`${name}: ${line}`, () => {
      const { status, stdout, stderr } = runIn(folder, line);
      assert.fixture(stdout, recorded[name][line].stdout, stderr);
      assert.is(status, recorded[name][line].status, stderr);
    });
  }
}

test.run();
