import type { Module } from '../sdk/module.ts';
import type { Filter, Lookup, Test } from '../sdk/template-plugins.ts';
import type { Validator } from './option-schema.ts';

export interface PluginKinds {
  module: Module;
  filter: Filter;
  test: Test;
  lookup: Lookup;
}

export type PluginKind = keyof PluginKinds;
export type Plugin = PluginKinds[PluginKind];

/** A bundled plugin, known by name without its file being loaded. */
export interface CatalogEntry {
  readonly kind: PluginKind;
  readonly collection: string;
  /** Its name, then its aliases. */
  readonly names: readonly string[];
  readonly ports?: readonly string[];
  readonly load: () => Plugin;
  /** A module's schema, compiled by the build. */
  readonly validator?: () => Validator;
}
