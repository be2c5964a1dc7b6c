import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Registry } from '../../src/plugins/registry.ts';
import { Templar, TemplateEnvironment } from '../../src/template/templar.ts';
import { str } from '../../src/values/text.ts';
import { authored } from '../../src/values/value.ts';
import { Vault } from '../../src/vault/vault.ts';
import { parseYaml } from '../../src/yaml/parse-yaml.ts';

const plugins = new Registry();
const environments = {
  current: new TemplateEnvironment({ dialect: 'current', plugins }),
  classic: new TemplateEnvironment({ dialect: 'classic', plugins }),
};

const vault = new Vault([{ id: 'default', password: Buffer.from('pw') }]);
const decrypt = (ciphertext) => vault.decrypt(ciphertext).toString();

const loaded = new Map();

function load(yaml) {
  if (!loaded.has(yaml)) loaded.set(yaml, parseYaml(yaml, { file: '/vars.yml', authored: true, decrypt }) ?? new Map());
  return new Map(loaded.get(yaml));
}

/** A Templar over variables given as YAML or as a Map. `files` stand in for files on disk, by path. */
export function templarFor(
  vars = '',
  { dialect = 'current', files = {}, settings = {}, baseDirectory = '/nowhere', ignoresErrors = true } = {},
) {
  const variables = typeof vars === 'string' ? load(vars) : vars;
  const scope = { get: (name) => (name === 'vars' ? templar.asVariables() : variables.get(name)), names: () => variables.keys() };
  const templar = new Templar(environments[dialect], scope, {
    searchPath: [],
    ignoresErrors,
    baseDirectory,
    findFile: (_, name) => (existsSync(join(baseDirectory, name)) ? join(baseDirectory, name) : undefined),
    candidates: () => [],
    readFile: (path) => (path in files ? Buffer.from(files[path]) : readFileSync(path)),
    setting: (name) => settings[name],
    cwd: process.cwd(),
    env: process.env,
    matchHosts: () => [],
    markSecret() {},
    warn() {},
  });
  return Object.assign(templar, { variables });
}

/** A file's text, or a value's JSON. */
export function answer({ vars, template, mode }, dialect = 'current', options = {}) {
  const templar = templarFor(vars, { dialect, files: { '/case.j2': template }, ...options });
  if (mode === 'file') return str(templar.renderFile('/case.j2') ?? '');
  templar.variables.set('case', authored(template));
  return templar.resolve(authored('={{ case | to_json }}')).slice(1);
}

export function failureOf(run) {
  try {
    run();
  } catch (error) {
    return error;
  }
  throw new Error('It did not fail.');
}
