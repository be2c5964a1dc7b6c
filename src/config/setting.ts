export interface SettingTypes {
  boolean: boolean;
  integer: number;
  string: string;
  list: string[];
  path: string;
  /** Paths between colons. */
  pathspec: string[];
  /** Paths between commas. */
  pathlist: string[];
}

export interface Details {
  /** Later names win. Left out, it is `ANSIBLE_` and the setting's name without `DEFAULT_`. */
  readonly env?: string | readonly string[];
  /** `section.key`, or a key of `[defaults]`. Left out, it is the name without `DEFAULT_`, in lower case. */
  readonly ini?: string | readonly string[];
  readonly choices?: readonly string[];
  /** Any value but the default would change results in a way that is not implemented. */
  readonly unsupported?: boolean;
}

export interface Setting<T = unknown> extends Details {
  readonly type: keyof SettingTypes;
  /** In a path, `$ANSIBLE_HOME` stands for that setting. */
  readonly fallback: T;
  readonly description: string;
}

function settingOf<K extends keyof SettingTypes>(type: K) {
  return <F extends SettingTypes[K] | undefined>(fallback: F, description: string, details: Details = {}) =>
    ({ type, fallback, description, ...details }) as Setting<SettingTypes[K] | (F & undefined)>;
}

export const flag = settingOf('boolean');
export const integer = settingOf('integer');
export const text = settingOf('string');
export const list = settingOf('list');
export const path = settingOf('path');
export const pathspec = settingOf('pathspec');
export const pathlist = settingOf('pathlist');

/** The variables and the `[section, key]` pairs that give a setting, weakest first. */
export function spellings(name: string, setting: Setting): { env: string[]; ini: [string, string][] } {
  const stem = name.replace(/^(DEFAULT|ANSIBLE)_/, '');
  const keys = [setting.ini ?? stem.toLowerCase()].flat();
  return {
    env: [setting.env ?? `ANSIBLE_${stem}`].flat(),
    ini: keys.map((key) => (key.includes('.') ? (key.split('.') as [string, string]) : ['defaults', key])),
  };
}
