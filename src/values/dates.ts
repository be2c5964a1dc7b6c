import { TsibleError } from '../errors/errors.ts';
import { namedTuple } from './named-tuple.ts';
import { formatMoment, formatOffset, isoCalendar, pad } from './strftime.ts';
import { DAY, floorDivide, Method, SECOND, TimeDelta } from './time-delta.ts';
import { Opaque, type Value } from './value.ts';

const FIELDS = ['year', 'month', 'day', 'hour', 'minute', 'second', 'microsecond'];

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

  #numbers(formats: Record<string, string>, extra: Record<string, Value> = {}): Value {
    const entries = Object.entries(formats).map(([name, format]) => [name, BigInt(this.strftime(format))] as const);
    return namedTuple({ ...Object.fromEntries(entries), ...extra });
  }

  #timeTuple(): Value {
    const rest = { tm_wday: BigInt(this.strftime('%u')) - 1n, tm_yday: BigInt(this.strftime('%j')), tm_isdst: -1n };
    return this.#numbers({ tm_year: '%Y', tm_mon: '%m', tm_mday: '%d', tm_hour: '%H', tm_min: '%M', tm_sec: '%S' }, rest);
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
      isocalendar: () => this.#numbers({ year: '%G', week: '%V', weekday: '%u' }),
      timetuple: () => this.#timeTuple(),
      tzname: () => this.strftime('%Z') || null,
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
