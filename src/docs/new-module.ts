import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { OptionsError } from '../errors/errors.ts';

const moduleSource = (name: string): string => `import { change, defineModule, unchanged } from 'tsible/sdk';

export default defineModule({
  name: '${name}',
  summary: 'Make a file hold a text.',
  options: {
    path: { type: 'string', format: 'path', description: 'The file.' },
    text: { type: 'string', default: 'Hello\\n', description: 'What it shall hold.' },
  },
  required: ['path'],
  returns: { path: 'The file.' },
  examples: '- ${name}:\\n    path: /tmp/hello',

  // Only look here, and make changes in \`apply\`: check mode and --diff then work by themselves.
  async plan({ args: { path, text }, host }) {
    const before = await host.readText(path);
    if (before === text) return unchanged({ path });
    return change({
      diff: { before: before ?? '', after: text },
      result: { path },
      apply: () => host.write(path, text),
    });
  },
});
`;

const testSource = (name: string): string => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { checkModule, runModule } from 'tsible/testing';

const moduleFile = new URL('${name}.ts', import.meta.url);

test('writes the text once, and not in check mode', async () => {
  const run = await checkModule(moduleFile, { path: 'note', text: 'new' }, { files: { note: 'old' } });
  assert.equal(run.status, 'changed');
  assert.equal(run.files.note, 'new');
});

test('needs a path', async () => {
  const run = await runModule(moduleFile, {});
  assert.equal(run.status, 'failed');
});
`;

/** Writes a working module and its test into a folder, and gives their paths. */
export function writeNewModule(folder: string, name: string): { module: string; test: string } {
  if (!/^[a-z][a-z\d_]*$/i.test(name)) {
    throw new OptionsError(`'${name}' cannot name a module.`, { help: 'Use letters, digits and underscores, starting with a letter.' });
  }
  const paths = { module: join(folder, `${name}.ts`), test: join(folder, `${name}.test.mjs`) };
  const taken = [...Object.values(paths), join(folder, `${name}.js`), join(folder, `${name}.py`)].find((path) => existsSync(path));
  if (taken) throw new OptionsError(`${taken} exists already.`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(paths.module, moduleSource(name), { flag: 'wx' });
  writeFileSync(paths.test, testSource(name), { flag: 'wx' });
  return paths;
}
