export interface Moment {
  /** A `Date` whose UTC fields show the wall clock. */
  readonly clock: Date;
  readonly microsecond: number;
  /** Seconds east of UTC, if known. */
  readonly offset: number | undefined;
  readonly zone: string;
  readonly epoch: number;
}

const DAY = 86_400_000;
export const MONTH_NAMES = 'January February March April May June July August September October November December'.split(' ');
export const DAY_NAMES = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

/** The directives that stand for several others in the C locale. */
export const TIME_LAYOUTS: Readonly<Partial<Record<string, string>>> = {
  c: '%a %b %e %H:%M:%S %Y',
  D: '%m/%d/%y',
  F: '%Y-%m-%d',
  h: '%b',
  r: '%I:%M:%S %p',
  R: '%H:%M',
  T: '%H:%M:%S',
  x: '%m/%d/%y',
  X: '%H:%M:%S',
};

export function pad(number: number, width = 2): string {
  return String(number).padStart(width, '0');
}

export function formatOffset(offset: number | undefined, separator: string): string {
  if (offset === undefined) return '';
  const minutes = Math.floor(Math.abs(offset) / 60);
  const seconds = offset % 60 ? separator + pad(Math.abs(offset) % 60) : '';
  return `${offset < 0 ? '-' : '+'}${pad(Math.floor(minutes / 60))}${separator}${pad(minutes % 60)}${seconds}`;
}

function dayOfYear(clock: Date): number {
  return (clock.getTime() - new Date(clock).setUTCMonth(0, 1)) / DAY + 1;
}

/** ISO 8601's year, week and weekday. A week belongs to the year of its Thursday. */
export function isoCalendar(clock: Date): [number, number, number] {
  const weekday = clock.getUTCDay() || 7;
  const thursday = new Date(clock.getTime() + (4 - weekday) * DAY);
  return [thursday.getUTCFullYear(), Math.ceil(dayOfYear(thursday) / 7), weekday];
}

/** Text, or a number with its width and what fills that. */
type Field = string | [number: number, width: number, fill?: string];

function fieldsOf({ clock, microsecond, offset, zone, epoch }: Moment): Partial<Record<string, Field>> {
  const [year, month, day, hour] = [clock.getUTCFullYear(), clock.getUTCMonth(), clock.getUTCDate(), clock.getUTCHours()];
  const [isoYear, isoWeek, weekday] = isoCalendar(clock);
  const weekFrom = (daysIntoWeek: number) => Math.floor((dayOfYear(clock) + 6 - daysIntoWeek) / 7);
  return {
    a: DAY_NAMES[weekday % 7]!.slice(0, 3),
    A: DAY_NAMES[weekday % 7],
    b: MONTH_NAMES[month]!.slice(0, 3),
    B: MONTH_NAMES[month],
    C: [Math.floor(year / 100), 2],
    y: [year % 100, 2],
    Y: [year, 4],
    m: [month + 1, 2],
    d: [day, 2],
    e: [day, 2, ' '],
    j: [dayOfYear(clock), 3],
    u: [weekday, 1],
    w: [weekday % 7, 1],
    U: [weekFrom(weekday % 7), 2],
    W: [weekFrom(weekday - 1), 2],
    g: [isoYear % 100, 2],
    G: [isoYear, 4],
    V: [isoWeek, 2],
    H: [hour, 2],
    k: [hour, 2, ' '],
    I: [hour % 12 || 12, 2],
    l: [hour % 12 || 12, 2, ' '],
    p: hour < 12 ? 'AM' : 'PM',
    P: hour < 12 ? 'am' : 'pm',
    M: [clock.getUTCMinutes(), 2],
    S: [clock.getUTCSeconds(), 2],
    f: [microsecond, 6],
    s: [Math.floor(epoch), 1],
    z: formatOffset(offset, ''),
    ':z': formatOffset(offset, ':'),
    Z: zone,
    n: '\n',
    t: '\t',
    '%': '%',
  };
}

/** `^` asks for upper case, and `#` for the case that the field does not usually have. */
function inCase(text: string, letter: string, flags: string): string {
  if (flags.includes('#') && 'pZ'.includes(letter)) return text.toLowerCase();
  return flags.includes('^') || (flags.includes('#') && 'aAbBh'.includes(letter)) ? text.toUpperCase() : text;
}

/** The GNU C library's `strftime`, with Python's `%f`. The npm library of that name miscounts the day of the year. */
export function formatMoment(format: string, moment: Moment): string {
  const fields = fieldsOf(moment);
  return format.replace(/%([-_0^#]*)(\d{0,3})[EO]?(:z|.)/gs, (whole, flags: string, least: string, letter: string) => {
    const layout = TIME_LAYOUTS[letter];
    const field = layout ? formatMoment(layout, moment) : fields[letter];
    if (field === undefined) return whole;
    const padding = flags.replace(/[#^]/g, '').slice(-1);
    if (typeof field === 'string') return inCase(field, letter, flags).padStart(Number(least), padding === '0' ? '0' : ' ');
    const [number, width, fill = '0'] = field;
    return String(number).padStart(Math.max(padding === '-' ? 0 : width, Number(least)), { '-': ' ', _: ' ', 0: '0' }[padding] ?? fill);
  });
}
