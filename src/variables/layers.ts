import type { Dict } from '../values/value.ts';

/** The variables of one file or keyword, at one level of precedence. */
export interface Layer {
  readonly level: string;
  readonly vars: Dict;
  /** Whether a value was written by the playbook's author, as it was unless this says otherwise. */
  readonly isAuthored?: (name: string) => boolean;
}

/** Above this many layers, remembering an answer beats looking again. */
const REMEMBER_FROM = 5;

/** Layers, lowest first. They are searched, never merged. */
export class LayerStack {
  readonly layers: readonly Layer[];
  readonly #found: Map<string, Layer | null> | undefined;

  /** The names in a `fixed` stack's layers never change. */
  constructor(layers: readonly Layer[], fixed = true) {
    this.layers = layers;
    this.#found = fixed && layers.length >= REMEMBER_FROM ? new Map() : undefined;
  }

  find(name: string): Layer | undefined {
    const known = this.#found?.get(name);
    if (known !== undefined) return known ?? undefined;
    let found: Layer | undefined;
    for (let index = this.layers.length - 1; index >= 0 && !found; index--) {
      if (this.layers[index]!.vars.has(name)) found = this.layers[index];
    }
    this.#found?.set(name, found ?? null);
    return found;
  }
}

export const NO_LAYERS = new LayerStack([]);

export function layersOf(level: string, dicts: readonly Dict[]): Layer[] {
  return dicts.filter((vars) => vars.size > 0).map((vars) => ({ level, vars }));
}
