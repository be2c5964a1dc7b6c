import { TsibleError } from '../errors/errors.ts';
import { numeric } from './compare.ts';
import { toIndex } from './convert.ts';
import { namedTuple } from './named-tuple.ts';
import { formatMoment, formatOffset, isoCalendar, pad } from './strftime.ts';
import { readByFormat, readIsoFormat } from './strptime.ts';
import { repr, typeName, wrongType } from './text.ts';
import { DAY, floorDivide, Method, SECOND, TimeDelta } from './time-delta.ts';
import { TimeOfDay, TimeZone } from './time-of-day.ts';
import { type Dict, Opaque, type Value } from './value.ts';

const FIELDS = ['year', 'month', 'day', 'hour', 'minute', 'second', 'microsecond'];
const EPOCH_ORDINAL = 719_163n;

type Methods = Record<string, Method['call']>;

const text = (value: Value = null) =>
  typeof value === 'string' ? value : wrongType(`A date's method needs text, not ${typeName(value)}.`, value);
const seconds = (value: Value = null) =>
  Number(numeric(value) ?? wrongType(`A timestamp must be a number, not ${typeName(value)}.`, value));

function offsetOf(zone: Value = null): number | undefined {
  if (zone === null) return undefined;
  return zone instanceof TimeZone ? zone.offset : wrongType(`A time zone must be a datetime's tzinfo, not ${typeName(zone)}.`, zone);
}

/** Python's `datetime.datetime`, or its `datetime.date` when `typeName` says so. */
export class DateTime extends Opaque {
  readonly typeName: 'date' | 'datetime';
  /** The wall clock, in microseconds since 1970. */
  readonly #wall: bigint;
  /** Seconds east of UTC; nothing for a naive value. */
  readonly offset: number | undefined;

  private constructor(kind: 'date' | 'datetime', wall: bigint, offset: number | undefined) {
    super();
    this.typeName = kind;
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
  static fromEpoch(epoch: number, utc = false): DateTime {
    const offset = utc ? 0 : -new Date(epoch * 1000).getTimezoneOffset() * 60;
    if (!(Math.abs(epoch) < 8e12)) throw new TsibleError(`The timestamp ${epoch} is out of range.`);
    return new DateTime('datetime', BigInt(Math.round((epoch + offset) * 1e6)), undefined);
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

  strftime(format: string, zone = this.offset === undefined ? '' : new TimeZone(this.offset).str()): string {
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
    return `datetime.${this.typeName}(${fields.join(', ')}${this.offset === undefined ? '' : `, tzinfo=${new TimeZone(this.offset).repr()}`})`;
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
    const hasTime = this.typeName === 'datetime';
    if (name === 'tzinfo' && hasTime) return this.offset === undefined ? null : new TimeZone(this.offset);
    const methods = { ...this.#dateMethods(), ...(hasTime && this.#timeMethods()) };
    return Object.hasOwn(methods, name) ? new Method(methods[name]!) : undefined;
  }

  #numbers(formats: Record<string, string>, extra: Record<string, Value> = {}): Value {
    const entries = Object.entries(formats).map(([name, format]) => [name, BigInt(this.strftime(format))] as const);
    return namedTuple({ ...Object.fromEntries(entries), ...extra });
  }

  #timeTuple(): Value {
    const rest = { tm_wday: BigInt(this.strftime('%u')) - 1n, tm_yday: BigInt(this.strftime('%j')), tm_isdst: -1n };
    return this.#numbers({ tm_year: '%Y', tm_mon: '%m', tm_mday: '%d', tm_hour: '%H', tm_min: '%M', tm_sec: '%S' }, rest);
  }

  /** What a class method gives: a date if it is called on a date. */
  #sameKind(made: DateTime): DateTime {
    return this.typeName === 'date' ? DateTime.of(made.#fields().slice(0, 3)) : made;
  }

  #replace(positional: Value[], keywords: Dict = new Map()): DateTime {
    const own = this.#fields();
    const names: Value[] = [...FIELDS, 'tzinfo'].slice(0, this.typeName === 'date' ? 3 : undefined);
    const stray = [...keywords.keys()].find((key) => !names.includes(key));
    if (stray !== undefined) throw new TsibleError(`replace() got an unexpected keyword argument ${repr(stray)}`);
    const fields = own.map((field, index) => toIndex(positional[index] ?? keywords.get(FIELDS[index]!) ?? BigInt(field)));
    return DateTime.of(fields, keywords.has('tzinfo') ? offsetOf(keywords.get('tzinfo')) : this.offset);
  }

  /** An instant as a zone's clocks show it; those of the controller unless one is given. */
  static #inZone(epoch: number, offset = -new Date(epoch * 1000).getTimezoneOffset() * 60): DateTime {
    return DateTime.fromEpoch(epoch + offset, true).withOffset(offset);
  }

  #dateMethods(): Methods {
    return {
      strftime: ([format], keywords) => this.strftime(text(format ?? keywords?.get('format'))),
      isoformat: () => this.isoformat(),
      ctime: () => this.strftime('%c'),
      weekday: () => BigInt(isoCalendar(this.#clock())[2] - 1),
      isoweekday: () => BigInt(isoCalendar(this.#clock())[2]),
      isocalendar: () => this.#numbers({ year: '%G', week: '%V', weekday: '%u' }),
      timetuple: () => this.#timeTuple(),
      toordinal: () => floorDivide(this.#wall, DAY) + EPOCH_ORDINAL,
      replace: (positional, keywords) => this.#replace(positional, keywords),
      today: () => this.#sameKind(DateTime.now()),
      strptime: ([given, format]) => this.#sameKind(strptime(text(given), text(format))),
      fromisoformat: ([given]) => this.#sameKind(DateTime.of(...readIsoFormat(text(given)))),
      fromordinal: ([day = null]) => this.#sameKind(new DateTime('datetime', (BigInt(toIndex(day)) - EPOCH_ORDINAL) * DAY, undefined)),
      fromtimestamp: ([epoch, zone], keywords) => this.#sameKind(DateTime.#at(seconds(epoch), zone ?? keywords?.get('tz'))),
    };
  }

  static #at(epoch: number, zone: Value | undefined): DateTime {
    return zone ? DateTime.#inZone(epoch, offsetOf(zone)) : DateTime.fromEpoch(epoch);
  }

  #timeMethods(): Methods {
    return {
      isoformat: ([separator, timespec], keywords) =>
        this.isoformat(text(separator ?? keywords?.get('sep') ?? 'T'), text(timespec ?? keywords?.get('timespec') ?? 'auto')),
      tzname: () => this.strftime('%Z') || null,
      timestamp: () => this.timestamp(),
      date: () => DateTime.of(this.#fields().slice(0, 3)),
      time: () => new TimeOfDay(DateTime.of([1900, 1, 1, ...this.#fields().slice(3)])),
      utcoffset: () => (this.offset === undefined ? null : new TimeDelta(BigInt(this.offset) * SECOND)),
      dst: () => null,
      astimezone: ([zone], keywords) => DateTime.#inZone(this.timestamp(), offsetOf(zone ?? keywords?.get('tz'))),
      now: ([zone], keywords) => DateTime.#at(Date.now() / 1000, zone ?? keywords?.get('tz')),
      utcnow: () => DateTime.now(true),
      utcfromtimestamp: ([epoch]) => DateTime.fromEpoch(seconds(epoch), true),
    };
  }
}

/** Python's `datetime.strptime` in the C locale. */
export function strptime(given: string, format: string): DateTime {
  return DateTime.of(...readByFormat(given, format));
}
