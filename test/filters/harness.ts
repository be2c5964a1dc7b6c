import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Registry } from '../../src/plugins/registry.ts';
import { Templar, TemplateEnvironment } from '../../src/template/templar.ts';
import { authored } from '../../src/values/value.ts';
import { parseYaml } from '../../src/yaml/parse-yaml.ts';

export const FIXTURES = join(import.meta.dirname, '../../fixtures/filters');

const environment = new TemplateEnvironment({ dialect: 'current', plugins: new Registry() });
const variables = parseYaml(readFileSync(join(FIXTURES, 'variables.yml'), 'utf8'), { file: 'variables.yml', authored: true });

/** An expression's value as JSON, with `folder` as the playbook's. */
export function evaluate(expression, { folder = join(FIXTURES, 'project'), ...overrides } = {}) {
  const candidates = (subfolder, name) => [resolve(folder, subfolder, name), resolve(folder, name)];
  const surroundings = {
    searchPath: [folder],
    baseDirectory: folder,
    candidates,
    findFile: (subfolder, name) => candidates(subfolder, name).find(existsSync),
    readFile: readFileSync,
    setting: () => undefined,
    cwd: process.cwd(),
    env: process.env,
    matchHosts: () => [],
    markSecret() {},
    warn() {},
    ...overrides,
  };
  const templar = new Templar(environment, { get: (name) => variables.get(name), names: () => variables.keys() }, surroundings);
  return templar.resolve(authored(`{{ (${expression}) | to_json }}`));
}
