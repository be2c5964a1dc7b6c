import type { Origin } from '../errors/errors.ts';
import { putEntry, withMark } from '../values/marks.ts';
import { locate } from '../values/origins.ts';
import type { Dict, Value } from '../values/value.ts';
import type { FactCache } from './fact-cache.ts';
import { factVariables } from './facts.ts';
import { type Layer, LayerStack } from './layers.ts';

const GATHERED = '_ansible_facts_gathered';

/** Variables that tasks set, each with the place that set it. */
class SetVariables implements Layer {
  readonly level: string;
  readonly vars: Dict = new Map();
  readonly #notes = new Map<Value, { readonly origin: Origin | undefined; readonly authored: boolean }>();

  constructor(level: string) {
    this.level = level;
    locate(this.vars, (name) => this.#notes.get(name ?? null)?.origin);
  }

  set(name: Value, value: Value, origin: Origin | undefined, authored: boolean): void {
    this.vars.set(name, value);
    this.#notes.set(name, { origin, authored });
  }

  readonly isAuthored = (name: string): boolean => this.#notes.get(name)?.authored ?? false;
}

/** What a run has learned of one host. */
export class HostState {
  readonly name: string;
  readonly included = new SetVariables('include_vars');
  readonly registered = new SetVariables('set_fact and register');
  readonly setLayers = new LayerStack([this.included, this.registered], false);
  readonly #cache: FactCache | undefined;
  readonly #inject: boolean;
  #facts: Dict | undefined;
  #factLayers: LayerStack | undefined;

  constructor(name: string, cache: FactCache | undefined, inject: boolean) {
    this.name = name;
    this.#cache = cache;
    this.#inject = inject;
  }

  /** Under the names that modules gave them. */
  get facts(): Dict {
    return (this.#facts ??= this.#cache?.read(this.name) ?? new Map());
  }

  /** A new object whenever the facts change. */
  get factLayers(): LayerStack {
    return (this.#factLayers ??= new LayerStack([
      { level: 'facts', vars: factVariables(this.facts, this.#inject), isAuthored: () => false },
    ]));
  }

  get gathered(): boolean {
    return this.facts.get(GATHERED) === true;
  }

  addFacts(facts: Dict, gathered = false): void {
    for (const [name, value] of facts) putEntry(this.facts, name, withMark(facts, name, value));
    if (gathered) this.facts.set(GATHERED, true);
    this.#factLayers = undefined;
    this.#cache?.write(this.name, this.facts);
  }

  clearFacts(): void {
    this.#facts = new Map();
    this.#factLayers = undefined;
    this.#cache?.remove(this.name);
  }
}
