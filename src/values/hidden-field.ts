/** Its constructor gives back its argument, which so gets the private fields of a subclass. */
const Adopting = function (object: object) {
  return object;
} as unknown as new (object: object) => object;

export interface HiddenField<T> {
  get(holder: object): T | undefined;
  set(holder: object, value: T | undefined): void;
}

/** A private field is as hidden as an entry in a WeakMap, and far cheaper for the garbage collector when there are many. */
export function hiddenField<T>(): HiddenField<T> {
  return class Field extends Adopting {
    #value: T | undefined;

    static get(holder: object): T | undefined {
      return #value in holder ? holder.#value : undefined;
    }

    static set(holder: object, value: T | undefined): void {
      (#value in holder ? holder : new Field(holder)).#value = value;
    }
  };
}
