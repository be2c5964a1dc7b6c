import { TsibleError } from '../errors/errors.ts';
import { within } from './limits.ts';
import { Opaque, type Value } from './value.ts';

export class Range extends Opaque {
  readonly typeName = 'range';
  readonly start: bigint;
  readonly stop: bigint;
  readonly step: bigint;
  readonly length: number;

  constructor(start: bigint, stop: bigint, step: bigint) {
    super();
    if (step === 0n) throw new TsibleError('range() arg 3 must not be zero');
    [this.start, this.stop, this.step] = [start, stop, step];
    this.length = Math.max(0, Number((stop - start + step + (step > 0n ? -1n : 1n)) / step));
  }

  at(index: number): bigint {
    return this.start + BigInt(index) * this.step;
  }

  override repr(): string {
    return `range(${this.start}, ${this.stop}${this.step === 1n ? '' : `, ${this.step}`})`;
  }

  override truthy(): boolean {
    return this.length > 0;
  }

  override equals(other: Value): boolean {
    if (!(other instanceof Range) || other.length !== this.length) return false;
    return this.length === 0 || (other.start === this.start && (this.length === 1 || other.step === this.step));
  }

  override attribute(name: string): Value | undefined {
    return name === 'start' || name === 'stop' || name === 'step' ? this[name] : undefined;
  }

  override items(): Value[] {
    return Array.from({ length: within('items in a list', this.length) }, (_, index) => this.at(index));
  }

  override data(): Value {
    return this.items();
  }
}
