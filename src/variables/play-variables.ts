import type { PlayHead, Roster } from '../playbook/model.ts';
import { type Dict, type Value } from '../values/value.ts';
import { LayerStack, layersOf, NO_LAYERS } from './layers.ts';
import { exportedDefaults, exportedVariables } from './task-layers.ts';

/** The hosts of a running play. Each list stays the same object until it changes. */
export interface PlayHosts {
  readonly name: string;
  readonly all: string[];
  readonly remaining: string[];
  readonly batch: string[];
  readonly failed: string[];
  /** Lists a host that `add_host` made among the play's, though no task of this play runs on it. */
  admit(name: string): void;
}

/** What a play gives to all of its tasks. */
export class PlayVariables {
  readonly play: PlayHead;
  readonly roster: Roster;
  readonly vars: LayerStack;
  hosts: PlayHosts | undefined;
  /** The `vars_files` for each host, with the facts and inventory for which they were chosen. */
  readonly files = new Map<string | undefined, { readonly basis: readonly unknown[]; readonly stack: LayerStack }>();
  #exports = { roles: 0, defaults: NO_LAYERS, variables: NO_LAYERS };

  constructor(play: PlayHead, roster: Roster, prompted: Dict = new Map()) {
    this.play = play;
    this.roster = roster;
    this.vars = new LayerStack([...layersOf('play vars', play.vars), ...layersOf('vars_prompt', [prompted])]);
  }

  /** The defaults and variables of the play's public roles, which grow as roles are included. */
  get exports(): { readonly defaults: LayerStack; readonly variables: LayerStack } {
    const { roles } = this.roster;
    if (roles.length !== this.#exports.roles) {
      const isNew = roles.slice(this.#exports.roles).some((role) => role.public);
      const shown = isNew ? roles.filter((role) => role.public) : [];
      this.#exports = isNew
        ? {
            roles: roles.length,
            defaults: new LayerStack(shown.flatMap(exportedDefaults)),
            variables: new LayerStack(shown.flatMap(exportedVariables)),
          }
        : { ...this.#exports, roles: roles.length };
    }
    return this.#exports;
  }

  get roleNames(): Value[] {
    return this.roster.roles.map((role) => role.fullName);
  }

  get dependencyNames(): Value[] {
    return [...new Set(this.roster.roles.flatMap((role) => role.dependencies.map((dependency) => dependency.fullName)))];
  }
}
