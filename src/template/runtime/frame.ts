import type { Value } from '../../values/value.ts';

/** The names that one body of a template has set, on top of those around it. */
export class Frame {
  readonly own = new Map<string, Value>();
  private readonly outer: Frame | ((name: string) => Value | undefined);

  /** The outermost frame has a function, whose answers it keeps: a variable has one value throughout a template. */
  constructor(outer: Frame | ((name: string) => Value | undefined)) {
    this.outer = outer;
  }

  get(name: string): Value | undefined {
    const known = this.own.get(name);
    if (known !== undefined) return known;
    if (this.outer instanceof Frame) return this.outer.get(name);
    const value = this.outer(name);
    if (value !== undefined) this.own.set(name, value);
    return value;
  }

  set(name: string, value: Value): void {
    this.own.set(name, value);
  }

  child(): Frame {
    return new Frame(this);
  }

  names(): string[] {
    return [...this.own.keys(), ...(this.outer instanceof Frame ? this.outer.names() : [])];
  }
}
