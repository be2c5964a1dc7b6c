import { TsibleError } from '../../errors/errors.ts';
import { equals } from '../../values/compare.ts';
import { unmarked, withMark } from '../../values/marks.ts';
import { type Dict, Undefined, type Value } from '../../values/value.ts';
import { bind, methodTable, Transient } from './callable.ts';
import type { Frame } from './frame.ts';

/** A compiled `for` statement. */
export interface LoopCode {
  readonly recursive: boolean;
  readonly hasVariable: boolean;
  bind(frame: Frame, item: Value): void;
  readonly accepts?: (frame: Frame) => boolean;
  body(frame: Frame, output: Value[]): 'break' | 'continue' | undefined;
  otherwise?(frame: Frame, output: Value[]): void;
}

const loopMethod = methodTable<Loop>({
  cycle: (loop, choices) => {
    if (choices.length === 0) throw new TsibleError('no items for cycling given');
    return choices[loop.index % choices.length]!;
  },
  changed: (loop, values) => {
    const before = loop.lastSeen;
    loop.lastSeen = values;
    return before === undefined || !equals(before, values);
  },
});

/** The `loop` variable. Items meet the loop's `if` only as they are needed, since the body may change what it tests. */
export class Loop extends Transient {
  readonly typeName = 'LoopContext';
  index = -1;
  lastSeen: Value[] | undefined;
  private readonly source: Value[];
  private readonly accepted: Value[];
  private examined = 0;
  private readonly accepts: ((item: Value) => boolean) | undefined;
  private readonly depth: number;
  private readonly descend: ((items: Value) => Value) | undefined;

  constructor(source: Value[], accepts: ((item: Value) => boolean) | undefined, depth: number, descend?: (items: Value) => Value) {
    super();
    this.source = source;
    this.accepts = accepts;
    this.accepted = accepts ? [] : source;
    this.depth = depth;
    this.descend = descend;
  }

  private reach(index: number): Value | undefined {
    while (this.accepts && this.accepted.length <= index && this.examined < this.source.length) {
      const item = withMark(this.source, this.examined, this.source[this.examined++]!);
      if (this.accepts(item)) this.accepted.push(item);
    }
    const item = this.accepted[index];
    return item === undefined ? undefined : withMark(this.accepted, index, item);
  }

  /** The next item, or nothing at the end. */
  advance(): Value | undefined {
    return this.reach(++this.index);
  }

  private total(): number {
    this.reach(Infinity);
    return this.accepted.length;
  }

  private neighbour(offset: number, which: string): Value {
    const item = this.reach(this.index + offset);
    return item === undefined ? new Undefined(() => `there is no ${which} item`) : item;
  }

  override attribute(name: string): Value | undefined {
    switch (name) {
      case 'index':
      case 'index0':
        return BigInt(this.index + Number(name === 'index'));
      case 'revindex':
      case 'revindex0':
        return BigInt(this.total() - this.index - Number(name === 'revindex0'));
      case 'depth':
      case 'depth0':
        return BigInt(this.depth + Number(name === 'depth'));
      case 'first':
        return this.index === 0;
      case 'last':
        return this.reach(this.index + 1) === undefined;
      case 'length':
        return BigInt(this.total());
      case 'previtem':
        return this.neighbour(-1, 'previous');
      case 'nextitem':
        return this.neighbour(1, 'next');
      default:
        return loopMethod(this, name);
    }
  }

  /** Only for its length. */
  override items(): Value[] {
    this.reach(Infinity);
    return this.accepted.map(unmarked);
  }

  override call(positional: Value[], keywords: Dict | undefined): Value {
    if (!this.descend) throw new TsibleError("The loop must be marked 'recursive' to be called.");
    return this.descend(bind('loop', ['iterable'], positional, keywords)[0]!);
  }

  override repr(): string {
    return `<LoopContext ${this.index + 1}/${this.total()}>`;
  }
}
