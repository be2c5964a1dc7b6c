import { formatOffset } from './strftime.ts';
import { str } from './text.ts';
import { Method, SECOND, TimeDelta } from './time-delta.ts';
import { Opaque, type Value } from './value.ts';

/** Python's `datetime.timezone`: a fixed distance from UTC. */
export class TimeZone extends Opaque {
  readonly typeName = 'timezone';
  /** Seconds east of UTC. */
  readonly offset: number;

  constructor(offset: number) {
    super();
    this.offset = offset;
  }

  override repr(): string {
    return `datetime.timezone${this.offset ? `(${new TimeDelta(BigInt(this.offset) * SECOND).repr()})` : '.utc'}`;
  }

  override str(): string {
    return `UTC${this.offset ? formatOffset(this.offset, ':') : ''}`;
  }

  override data(): Value {
    return this.str();
  }

  override equals(other: Value): boolean {
    return other instanceof TimeZone && other.offset === this.offset;
  }
}

type Clock = Opaque & Required<Pick<Opaque, 'attribute' | 'compare'>> & { isoformat(separator?: string, timespec?: string): string };

const SHARED = new Set(['hour', 'minute', 'second', 'microsecond', 'strftime', 'tzinfo']);

/** Python's `datetime.time`, as a view of a naive datetime on 1 January 1900. */
export class TimeOfDay extends Opaque {
  readonly typeName = 'time';
  readonly #clock: Clock;

  constructor(clock: Clock) {
    super();
    this.#clock = clock;
  }

  override repr(): string {
    return this.#clock.repr().replace('datetime(1900, 1, 1, ', 'time(');
  }

  override str(timespec?: string): string {
    return this.#clock.isoformat('T', timespec).slice('1900-01-01T'.length);
  }

  override data(): Value {
    return this.str();
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0;
  }

  override compare(other: Value): number | undefined {
    return other instanceof TimeOfDay ? this.#clock.compare(other.#clock) : undefined;
  }

  override attribute(name: string): Value | undefined {
    if (name !== 'isoformat') return SHARED.has(name) ? this.#clock.attribute(name) : undefined;
    return new Method(([timespec], keywords) => this.str(str(timespec ?? keywords?.get('timespec') ?? 'auto')));
  }
}
