import type { Value } from '../../values/value.ts';

/** The names that one body of a template has set, on top of those around it. */
export class Frame {
  readonly own = new Map<string, Value>();
  /** Names that this body will set, and that are undefined until then. */
  hidden: readonly string[] | undefined;
  private readonly outer: Frame | ((name: string) => Value | undefined);
  /** It is for a block or another template, from which nothing is hidden. */
  private readonly isApart: boolean;

  /** The outermost frame has a function, whose answers it keeps: a variable has one value throughout a template. */
  constructor(outer: Frame | ((name: string) => Value | undefined), isApart = false) {
    this.outer = outer;
    this.isApart = isApart;
  }

  get(name: string, fromApart = false): Value | undefined {
    const known = this.own.get(name);
    if (known !== undefined) return known;
    const isHidden = this.hidden !== undefined && this.hidden.includes(name);
    if (isHidden && !fromApart) return undefined;
    if (typeof this.outer !== 'function') return this.outer.get(name, fromApart || this.isApart);
    const value = this.outer(name);
    if (value !== undefined && !isHidden) this.own.set(name, value);
    return value;
  }

  set(name: string, value: Value): void {
    this.own.set(name, value);
  }

  child(): Frame {
    return new Frame(this);
  }

  apart(): Frame {
    return new Frame(this, true);
  }

  /** A variable read again, unless a frame other than the outermost has the name. */
  afresh(name: string): Value | undefined {
    if (typeof this.outer === 'function') return this.outer(name);
    return this.own.has(name) || this.hidden?.includes(name) ? undefined : this.outer.afresh(name);
  }

  /** The names as they are now. The outermost frame is shared, so it must be one in which nothing is set. */
  snapshot(): Frame {
    if (!(this.outer instanceof Frame)) return this;
    const copy = this.outer.snapshot().child();
    for (const [name, value] of this.own) copy.set(name, value);
    return copy;
  }

  names(): string[] {
    return [...this.own.keys(), ...(this.outer instanceof Frame ? this.outer.names() : [])];
  }
}
