import type { Dict, Value } from '../values/value.ts';
import { VirtualDict } from '../values/virtual-dict.ts';

/** Some variables on top of others, with no copy of either: a loop may have set thousands. */
export class Stacked extends VirtualDict {
  readonly #over: Dict;
  readonly #under: Dict;

  constructor(over: Dict, under: Dict) {
    super();
    this.#over = over;
    this.#under = under;
  }

  override get(name: Value): Value | undefined {
    return this.#over.has(name) ? this.#over.get(name) : this.#under.get(name);
  }

  override keys(): MapIterator<Value> {
    return new Set([...this.#under.keys(), ...this.#over.keys()]).keys();
  }
}
