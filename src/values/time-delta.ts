import { TsibleError } from '../errors/errors.ts';
import { pad } from './strftime.ts';
import { type Dict, Opaque, type Value } from './value.ts';

/** In microseconds. */
export const SECOND = 1_000_000n;
export const DAY = 86_400n * SECOND;

export function floorDivide(a: bigint, b: bigint): bigint {
  if (b === 0n) throw new TsibleError('division by zero');
  return a / b - (a % b !== 0n && a < 0n !== b < 0n ? 1n : 0n);
}

export class Method extends Opaque {
  readonly typeName = 'builtin_function_or_method';
  override readonly call: (positional: Value[], keywords: Dict | undefined) => Value;

  constructor(call: Method['call']) {
    super();
    this.call = call;
  }

  override repr(): string {
    return '<built-in method>';
  }
}

/** Python's `datetime.timedelta`. */
export class TimeDelta extends Opaque {
  readonly typeName = 'timedelta';
  readonly microseconds: bigint;

  constructor(microseconds: bigint) {
    super();
    this.microseconds = microseconds;
  }

  #parts(): { days: bigint; seconds: bigint; microseconds: bigint } {
    const days = floorDivide(this.microseconds, DAY);
    const rest = this.microseconds - days * DAY;
    return { days, seconds: rest / SECOND, microseconds: rest % SECOND };
  }

  override repr(): string {
    const parts = Object.entries(this.#parts()).filter(([, amount]) => amount !== 0n);
    return `datetime.timedelta(${parts.map(([name, amount]) => `${name}=${amount}`).join(', ') || '0'})`;
  }

  override str(): string {
    const { days, seconds, microseconds } = this.#parts();
    const clock = `${seconds / 3600n}:${pad(Number(seconds / 60n) % 60)}:${pad(Number(seconds) % 60)}`;
    const fraction = microseconds ? `.${pad(Number(microseconds), 6)}` : '';
    return `${days ? `${days} day${days * days === 1n ? '' : 's'}, ` : ''}${clock}${fraction}`;
  }

  override truthy(): boolean {
    return this.microseconds !== 0n;
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0;
  }

  override compare(other: Value): number | undefined {
    return other instanceof TimeDelta ? Number(this.microseconds - other.microseconds) : undefined;
  }

  override attribute(name: string): Value | undefined {
    if (name === 'total_seconds') return new Method(() => Number(this.microseconds) / 1e6);
    return name === 'days' || name === 'seconds' || name === 'microseconds' ? this.#parts()[name] : undefined;
  }

  override operate(operator: string, other: Value, reflected: boolean): Value | undefined {
    const own = this.microseconds;
    if (other instanceof TimeDelta) {
      const [a, b] = reflected ? [other.microseconds, own] : [own, other.microseconds];
      if (operator === '+' || operator === '-') return new TimeDelta(operator === '+' ? a + b : a - b);
      if (operator === '%') return new TimeDelta(a - floorDivide(a, b) * b);
      if (operator === '//' || (operator === '/' && b === 0n)) return floorDivide(a, b);
      return operator === '/' ? Number(a) / Number(b) : undefined;
    }
    if (typeof other !== 'bigint' && typeof other !== 'number') return undefined;
    if (operator === '*') return new TimeDelta(BigInt(Math.round(Number(own) * Number(other))));
    if (reflected) return undefined;
    if (operator === '//' || (operator === '/' && !other)) return new TimeDelta(floorDivide(own, BigInt(other)));
    return operator === '/' ? new TimeDelta(BigInt(Math.round(Number(own) / Number(other)))) : undefined;
  }
}
