import type { Documented } from '../../sdk/options.ts';
import type { Validator } from '../option-schema.ts';

/** For each kind of plugin: its folder beside a playbook or in a role, its folder in a collection, and the setting for more. */
export const KINDS = {
  module: { beside: 'library', within: 'modules', setting: 'DEFAULT_MODULE_PATH' },
  module_utils: { beside: 'module_utils', within: 'module_utils', setting: 'DEFAULT_MODULE_UTILS_PATH' },
  action: { beside: 'action_plugins', within: 'action', setting: 'DEFAULT_ACTION_PLUGIN_PATH' },
  filter: { beside: 'filter_plugins', within: 'filter', setting: 'DEFAULT_FILTER_PLUGIN_PATH' },
  test: { beside: 'test_plugins', within: 'test', setting: 'DEFAULT_TEST_PLUGIN_PATH' },
  lookup: { beside: 'lookup_plugins', within: 'lookup', setting: 'DEFAULT_LOOKUP_PLUGIN_PATH' },
  inventory: { beside: 'inventory_plugins', within: 'inventory', setting: 'DEFAULT_INVENTORY_PLUGIN_PATH' },
  vars: { beside: 'vars_plugins', within: 'vars', setting: 'DEFAULT_VARS_PLUGIN_PATH' },
  output: { beside: 'callback_plugins', within: 'callback', setting: 'DEFAULT_CALLBACK_PLUGIN_PATH' },
} as const;

export type Kind = keyof typeof KINDS;

/** What the SDK's `define...` functions make. */
export interface Definition extends Documented {
  readonly kind: string;
}

/** Where a plugin is. Nothing of it need be loaded yet. */
export interface Located {
  readonly kind: Kind;
  readonly name: string;
  /** With its collection, if it has one. */
  readonly fullName: string;
  /** A bundled plugin has none. */
  readonly file?: string;
  /** The action plugin that its collection names for a module. `file` is then that plugin's. */
  readonly runBy?: string;
  /** Only for a plugin in TypeScript or JavaScript. */
  readonly definition?: () => Definition;
  /** A bundled module's schema, compiled by the build. */
  readonly validator?: () => Validator;
}

export const BUILTIN = 'ansible.builtin';
export const LEGACY = 'ansible.legacy';
/** Before a module's name, it passes over any action plugin of that name, and over `module_defaults`. */
export const MODULE_ONLY = 'module/';

/** `a.b.c.d` is `c.d` in the collection `a.b`. */
export function splitFullName(fullName: string): { collection: string; name: string } | undefined {
  const [, collection, name] = /^(\w+\.\w+)\.([^/]+)$/.exec(fullName) ?? [];
  return collection && name ? { collection, name } : undefined;
}
