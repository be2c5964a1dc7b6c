import { readFileSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { type Diagnostic, messageOf, OptionsError, type Origin } from '../errors/errors.ts';
import { toBoolean } from '../values/convert.ts';
import { fromPlain } from '../values/plain.ts';
import type { Value } from '../values/value.ts';
import { type ConfigEntry, type ConfigSections, parseConfigFile } from './parse-config-file.ts';
import { type Environment, expandPath, inspectPath } from './paths.ts';
import { type Setting, spellings } from './setting.ts';
import { isSettingName, type SettingName, SETTINGS, type SettingValue } from './settings.ts';
import { unquote } from './unquote.ts';

export type Overrides = { readonly [N in SettingName]?: SettingValue<N> | undefined };

export interface ConfigOptions {
  readonly cwd?: string;
  readonly env?: Environment;
  /** What flags give. These are taken as they are. */
  readonly overrides?: Overrides;
  /** Read this file, and search for no other. */
  readonly file?: string;
}

interface Given {
  readonly text: string;
  /** As `ansible-config dump` shows it. */
  readonly source: string;
  /** Set for a value from the file. */
  readonly origin?: Origin;
}

export class Config {
  readonly cwd: string;
  readonly env: Environment;
  readonly file: string | undefined;
  readonly warnings: Diagnostic[] = [];
  readonly sections: ConfigSections = new Map();
  readonly #values = new Map<string, { value: unknown; source: string }>();

  constructor({ cwd = process.cwd(), env = process.env, overrides = {}, file }: ConfigOptions) {
    this.cwd = cwd;
    this.env = env;
    this.file = file ?? this.#findFile();
    if (this.file) this.sections = parseConfigFile(readConfigFile(this.file), this.file);
    for (const [name, value] of Object.entries(overrides)) {
      if (!isSettingName(name)) throw new OptionsError(`There is no setting named '${name}'.`);
      if (value !== undefined) this.#values.set(name, { value, source: 'command line' });
    }
    for (const name of Object.keys(SETTINGS)) this.#settle(name as SettingName);
  }

  get<N extends SettingName>(name: N): SettingValue<N> {
    return this.#settle(name).value as SettingValue<N>;
  }

  /** A setting for templates; nothing if there is none of this name. */
  value(name: string): Value | undefined {
    if (name === 'CONFIG_FILE') return this.file ?? null;
    return isSettingName(name) ? fromPlain(this.get(name)) : undefined;
  }

  /** `default`, `command line`, `env: NAME` or the file's path. */
  source(name: SettingName): string {
    return this.#settle(name).source;
  }

  /** A plugin's own setting. The last of the variables that is set wins, then the file. */
  option(section: string, key: string, ...envNames: string[]): string | undefined {
    const given = this.#given(envNames, [[section, key]]);
    return given?.origin ? unquote(given.text) : given?.text;
  }

  #entry(section: string, key: string): ConfigEntry | undefined {
    const entries = this.sections.get(section);
    return entries && (entries.get(key) ?? this.sections.get('DEFAULT')?.get(key));
  }

  #given(variables: string[], keys: [string, string][]): Given | undefined {
    const variable = variables.findLast((name) => this.env[name] !== undefined);
    if (variable) return { text: this.env[variable]!, source: `env: ${variable}` };
    const entry = keys.map(([section, key]) => this.#entry(section, key)).findLast(Boolean);
    return entry && { ...entry, source: entry.origin.file };
  }

  #settle(name: SettingName): { value: unknown; source: string } {
    let settled = this.#values.get(name);
    if (settled) return settled;
    const setting: Setting = SETTINGS[name];
    const { env, ini } = spellings(name, setting);
    const given = this.#given(env, ini);
    settled = given ? { value: this.#convert(name, setting, given), source: given.source } : this.#fallback(setting);
    this.#values.set(name, settled);
    if (given && setting.unsupported && settled.value !== setting.fallback) {
      throw new OptionsError(`The setting ${name} (${given.source}) is not supported.`, { origin: given.origin });
    }
    return settled;
  }

  #fallback({ type, fallback }: Setting): { value: unknown; source: string } {
    const expand = (path: string) =>
      expandPath(
        path.replace('$ANSIBLE_HOME', () => this.get('ANSIBLE_HOME')),
        this.cwd,
        this.env,
      );
    if (fallback === undefined || !type.startsWith('path')) return { value: fallback, source: 'default' };
    return { value: Array.isArray(fallback) ? fallback.map(expand) : expand(fallback as string), source: 'default' };
  }

  #convert(name: string, { type, choices }: Setting, { text, source, origin }: Given): unknown {
    const fault = (expected: string) => `The setting ${name} (${source}) must be ${expected}, not '${text}'.`;
    const help = / #/.test(text) ? "In ansible.cfg a comment after a value starts with ';'." : undefined;
    const expand = (path: string) =>
      expandPath(
        path.replaceAll('{{CWD}}', () => this.cwd),
        origin ? dirname(origin.file) : this.cwd,
        this.env,
      );
    switch (type) {
      case 'boolean': {
        const value = toBoolean(text);
        if (value === undefined && text !== '')
          this.warnings.push({ message: `${fault('true or false')} It counts as false.`, origin, help });
        return value ?? false;
      }
      case 'integer':
        if (!/^\s*[-+]?\d+(\.0*)?\s*$/.test(text)) throw new OptionsError(fault('a whole number'), { origin, help });
        return Number(text);
      case 'string': {
        const value = origin ? unquote(text) : text;
        if (choices && !choices.includes(value)) throw new OptionsError(fault(`one of ${choices.join(', ')}`), { origin, help });
        return value;
      }
      case 'list': {
        const items = text
          .split(',')
          .map((item) => unquote(item.trim()))
          .filter(Boolean);
        const other = choices && items.find((item) => !choices.includes(item));
        if (other) throw new OptionsError(`'${other}' in the setting ${name} (${source}) is not supported.`, { origin });
        return items;
      }
      case 'path':
        return text === '' ? undefined : expand(text);
      case 'pathspec':
        return text.split(':').map(expand);
      case 'pathlist':
        return text
          .split(',')
          .map((item) => item.trim())
          .filter(Boolean)
          .map(expand);
    }
  }

  #findFile(): string | undefined {
    const expand = (path: string) => expandPath(path, this.cwd, this.env);
    const asked = this.env['ANSIBLE_CONFIG'] === undefined ? undefined : expand(this.env['ANSIBLE_CONFIG']);
    const named = asked && inspectPath(asked)?.isDirectory() ? join(asked, 'ansible.cfg') : asked;
    if (named && inspectPath(named)) return named;

    const local = join(this.cwd, 'ansible.cfg');
    if (inspectPath(local)) {
      if ((inspectPath(this.cwd)!.mode & 0o002) === 0) return local;
      this.warnings.push({
        message: `Ansible is being run in a world writable directory (${this.cwd}), ignoring it as an ansible.cfg source.`,
        help: 'Anyone could have put that file there. Run "chmod o-w" on the directory, or name the file in ANSIBLE_CONFIG.',
      });
    }
    return [expand('~/.ansible.cfg'), '/etc/ansible/ansible.cfg'].find((path) => inspectPath(path));
  }
}

function readConfigFile(file: string): string {
  if (!['.cfg', '.ini'].includes(extname(file))) {
    throw new OptionsError(`Unsupported configuration file extension for ${file}: it must be .cfg or .ini.`);
  }
  try {
    return new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    throw new OptionsError(`Error reading config file (${file}): ${messageOf(error)}`);
  }
}

export function loadConfig(options: ConfigOptions = {}): Config {
  return new Config(options);
}
