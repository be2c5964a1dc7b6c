import { TsibleError } from '../errors/errors.ts';
import { formatMoment, formatOffset, isoCalendar, pad } from './strftime.ts';
import { type Dict, Opaque, tuple, type Value } from './value.ts';

const SECOND = 1_000_000n;
const DAY = 86_400n * SECOND;
const FIELDS = ['year', 'month', 'day', 'hour', 'minute', 'second', 'microsecond'];

function floorDivide(a: bigint, b: bigint): bigint {
  if (b === 0n) throw new TsibleError('division by zero');
  return a / b - (a % b !== 0n && a < 0n !== b < 0n ? 1n : 0n);
}

class Method extends Opaque {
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

/** Python's `datetime.datetime`, or its `datetime.date` when `typeName` says so. */
export class DateTime extends Opaque {
  readonly typeName: 'date' | 'datetime';
  /** The wall clock, in microseconds since 1970. */
  readonly #wall: bigint;
  /** Seconds east of UTC; nothing for a naive value. */
  readonly offset: number | undefined;

  private constructor(typeName: 'date' | 'datetime', wall: bigint, offset: number | undefined) {
    super();
    this.typeName = typeName;
    this.#wall = wall;
    this.offset = offset;
  }

  /** Year, month and day make a date; with hour, minute, second and microsecond they make a datetime. */
  static of(fields: readonly number[], offset?: number): DateTime {
    const [year = 1, month = 1, day = 1, hour = 0, minute = 0, second = 0, microsecond = 0] = fields;
    const clock = new Date(Date.UTC(2000, 0, 1, hour, minute, second));
    clock.setUTCFullYear(year, month - 1, day);
    const wall = BigInt(clock.getTime() || 0) * 1000n + BigInt(microsecond);
    const made = new DateTime(fields.length > 3 ? 'datetime' : 'date', wall, offset);
    const actual = made.#fields();
    if (year < 1 || year > 9999 || fields.some((field, index) => field !== actual[index])) {
      throw new TsibleError(`${year}-${pad(month)}-${pad(day)} ${pad(hour)}:${pad(minute)}:${pad(second)} is out of range for a date.`);
    }
    return made;
  }

  /** A naive datetime that shows the local time, or UTC. */
  static fromEpoch(seconds: number, utc = false): DateTime {
    const offset = utc ? 0 : -new Date(seconds * 1000).getTimezoneOffset() * 60;
    if (!(Math.abs(seconds) < 8e12)) throw new TsibleError(`The timestamp ${seconds} is out of range.`);
    return new DateTime('datetime', BigInt(Math.round((seconds + offset) * 1e6)), undefined);
  }

  static now(utc = false): DateTime {
    return DateTime.fromEpoch(Date.now() / 1000, utc);
  }

  #clock(): Date {
    return new Date(Number(floorDivide(this.#wall, 1000n)));
  }

  #microsecond(): number {
    return Number(this.#wall - floorDivide(this.#wall, SECOND) * SECOND);
  }

  #fields(): number[] {
    const clock = this.#clock();
    const date = [clock.getUTCFullYear(), clock.getUTCMonth() + 1, clock.getUTCDate()];
    if (this.typeName === 'date') return date;
    return [...date, clock.getUTCHours(), clock.getUTCMinutes(), clock.getUTCSeconds(), this.#microsecond()];
  }

  #instant(): bigint {
    return this.#wall - BigInt(this.offset ?? 0) * SECOND;
  }

  /** Seconds since 1970. A naive value is taken as local time. */
  timestamp(): number {
    if (this.offset !== undefined) return Number(this.#instant()) / 1e6;
    return Date.parse(this.#clock().toISOString().slice(0, 19)) / 1000 + this.#microsecond() / 1e6;
  }

  withOffset(offset: number | undefined): DateTime {
    return new DateTime(this.typeName, this.#wall, offset);
  }

  strftime(format: string, zone = this.offset === undefined ? '' : `UTC${this.offset ? formatOffset(this.offset, ':') : ''}`): string {
    const moment = { clock: this.#clock(), microsecond: this.#microsecond(), offset: this.offset, zone, epoch: this.timestamp() };
    return formatMoment(format, moment);
  }

  isoformat(separator = 'T', timespec = 'auto'): string {
    const [date, time] = this.#clock().toISOString().split('T') as [string, string];
    if (this.typeName === 'date') return date;
    const lengths = new Map(Object.entries({ hours: 2, minutes: 5, seconds: 8, milliseconds: 12, microseconds: 15 }));
    const length = timespec === 'auto' ? (this.#microsecond() ? 15 : 8) : lengths.get(timespec);
    if (!length) throw new TsibleError('Unknown timespec value');
    return date + separator + `${time.slice(0, 9)}${pad(this.#microsecond(), 6)}`.slice(0, length) + formatOffset(this.offset, ':');
  }

  override repr(): string {
    const fields = this.#fields();
    while (fields.length > 5 && fields.at(-1) === 0) fields.pop();
    const zone = this.offset ? `(${new TimeDelta(BigInt(this.offset) * SECOND).repr()})` : '.utc';
    return `datetime.${this.typeName}(${fields.join(', ')}${this.offset === undefined ? '' : `, tzinfo=datetime.timezone${zone}`})`;
  }

  override str(): string {
    return this.isoformat(' ');
  }

  override data(): Value {
    return this.isoformat();
  }

  #matches(other: Value): other is DateTime {
    return other instanceof DateTime && other.typeName === this.typeName && (other.offset === undefined) === (this.offset === undefined);
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0;
  }

  override compare(other: Value): number | undefined {
    return this.#matches(other) ? Number(this.#instant() - other.#instant()) : undefined;
  }

  override operate(operator: string, other: Value, reflected: boolean): Value | undefined {
    if (operator === '-' && this.#matches(other)) return new TimeDelta((this.#instant() - other.#instant()) * (reflected ? -1n : 1n));
    if (!(other instanceof TimeDelta) || (operator !== '+' && (operator !== '-' || reflected))) return undefined;
    const amount = this.typeName === 'date' ? floorDivide(other.microseconds, DAY) * DAY : other.microseconds;
    return new DateTime(this.typeName, operator === '+' ? this.#wall + amount : this.#wall - amount, this.offset);
  }

  override attribute(name: string): Value | undefined {
    const field = this.#fields()[FIELDS.indexOf(name)];
    if (field !== undefined) return BigInt(field);
    if (name === 'tzinfo' && this.typeName === 'datetime') return this.strftime('%Z') || null;
    const call = this.#methods().get(name);
    return call && new Method(call);
  }

  #methods(): Map<string, Method['call']> {
    const text = (value: Value | undefined) => (typeof value === 'string' ? value : undefined);
    const methods: Record<string, Method['call']> = {
      strftime: ([format], keywords) => this.strftime(text(format ?? keywords?.get('format')) ?? needsFormat()),
      isoformat: ([separator, timespec], keywords) =>
        this.isoformat(text(separator ?? keywords?.get('sep')), text(timespec ?? keywords?.get('timespec'))),
      ctime: () => this.strftime('%c'),
      weekday: () => BigInt(isoCalendar(this.#clock())[2] - 1),
      isoweekday: () => BigInt(isoCalendar(this.#clock())[2]),
      isocalendar: () => tuple(isoCalendar(this.#clock()).map(BigInt)),
      toordinal: () => floorDivide(this.#wall, DAY) + 719_163n,
      timestamp: () => this.timestamp(),
      date: () => DateTime.of(this.#fields().slice(0, 3)),
      time: () => this.withOffset(undefined).isoformat().slice(11),
      utcoffset: () => (this.offset === undefined ? null : new TimeDelta(BigInt(this.offset) * SECOND)),
      astimezone: () => {
        const epoch = this.timestamp();
        return DateTime.fromEpoch(epoch).withOffset(-new Date(epoch * 1000).getTimezoneOffset() * 60);
      },
      fromtimestamp: ([seconds]) => DateTime.fromEpoch(Number(seconds)),
      utcfromtimestamp: ([seconds]) => DateTime.fromEpoch(Number(seconds), true),
      replace: (positional, keywords) => {
        const fields = this.#fields().map((field, index) => Number(positional[index] ?? keywords?.get(FIELDS[index]!) ?? field));
        return DateTime.of(fields, keywords?.get('tzinfo') === null ? undefined : this.offset);
      },
    };
    return new Map(Object.entries(methods));
  }
}

function needsFormat(): never {
  throw new TsibleError('strftime() needs a format as text.');
}
