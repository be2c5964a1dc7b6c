import type { Config } from '../config/config.ts';
import type { SettingName } from '../config/settings.ts';
import { TsibleError } from '../errors/errors.ts';
import { toBoolean } from '../values/convert.ts';
import { str } from '../values/text.ts';
import type { Value } from '../values/value.ts';

export interface ConnectionKeywords {
  readonly connection?: string;
  readonly remoteUser?: string;
  readonly port?: number;
  readonly become?: boolean;
  readonly becomeUser?: string;
  readonly becomeMethod?: string;
  readonly becomeFlags?: string;
  readonly becomeExe?: string;
}

/** Where one setting can come from, strongest first. */
export interface Sources {
  /** Without `ansible_`. */
  readonly variables: readonly string[];
  /** A task's keyword, or a flag. */
  readonly given?: string | number | boolean | undefined;
  /** A plugin's own setting: section, key and environment variables. */
  readonly option?: readonly [section: string, key: string, ...environment: string[]];
  /** The general setting, which beats the plugin's own only where a flag set it. */
  readonly general?: SettingName;
}

/** Reads the connection settings of one target for one task, by Ansible's precedence. */
export class HostSettings {
  readonly config: Config;
  readonly #variable: (name: string) => Value | undefined;

  constructor(config: Config, variable: (name: string) => Value | undefined) {
    this.config = config;
    this.#variable = variable;
  }

  value({ variables, given, option, general }: Sources): Value | undefined {
    for (const name of variables) {
      const value = this.#variable(`ansible_${name}`);
      if (value !== undefined && value !== null) return value;
    }
    if (given !== undefined) return typeof given === 'number' ? String(given) : given;
    const own = option && !(general && this.config.source(general) === 'command line') ? this.config.option(...option) : undefined;
    return own ?? (general && this.config.value(general)) ?? undefined;
  }

  text(sources: Sources): string | undefined {
    const value = this.value(sources);
    return value === undefined ? undefined : str(value);
  }

  flag(sources: Sources): boolean | undefined {
    const value = this.value(sources);
    return value === undefined ? undefined : (toBoolean(value) ?? false);
  }

  integer(sources: Sources): number | undefined {
    const text = this.text(sources);
    if (text === undefined || text === '') return undefined;
    if (!/^\s*\d+(\.0*)?\s*$/.test(text))
      throw new TsibleError(`ansible_${sources.variables.at(-1)} must be a whole number, not '${text}'.`);
    return Number(text);
  }

  list(sources: Sources): string[] | undefined {
    const value = this.value(sources);
    if (value === undefined) return undefined;
    return Array.isArray(value)
      ? value.map((item) => str(item))
      : str(value)
          .split(',')
          .map((item) => item.trim())
          .filter(Boolean);
  }
}
