import strftime from 'strftime';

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
const formatUtc = strftime.utc();
/** The C locale's layouts; the library's own are those of en_US. */
const LAYOUTS = new Map([
  ['c', '%a %b %e %H:%M:%S %Y'],
  ['x', '%m/%d/%y'],
  ['X', '%H:%M:%S'],
]);

export function pad(number: number, width = 2): string {
  return String(number).padStart(width, '0');
}

export function formatOffset(offset: number | undefined, separator: string): string {
  if (offset === undefined) return '';
  const minutes = Math.floor(Math.abs(offset) / 60);
  return `${offset < 0 ? '-' : '+'}${pad(Math.floor(minutes / 60))}${separator}${pad(minutes % 60)}`;
}

/** ISO 8601's year, week and weekday. A week belongs to the year of its Thursday. */
export function isoCalendar(clock: Date): [number, number, number] {
  const weekday = clock.getUTCDay() || 7;
  const thursday = new Date(clock.getTime() + (4 - weekday) * DAY);
  return [thursday.getUTCFullYear(), Math.ceil(Number(formatUtc('%j', thursday)) / 7), weekday];
}

/** C's `strftime`, with Python's `%f`. */
export function formatMoment(format: string, moment: Moment): string {
  return format.replace(/%([-_0^:]?)(.)/gs, (whole, flag: string, letter: string) => {
    if (letter === 'f') return pad(moment.microsecond, 6);
    if (letter === 'z') return formatOffset(moment.offset, flag === ':' ? ':' : '');
    if (letter === 'Z') return moment.zone;
    if (letter === 's') return String(Math.floor(moment.epoch));
    if (letter === 'G') return String(isoCalendar(moment.clock)[0]);
    if (letter === 'g') return pad(isoCalendar(moment.clock)[0] % 100);
    if (letter === 'V') return pad(isoCalendar(moment.clock)[1], flag === '-' ? 1 : 2);
    if (!/[aAbBcCdDeFhHIjklmMnpPrRStTuUwWxXyY%]/.test(letter)) return whole;
    if (flag === '^') return formatUtc(`%${letter}`, moment.clock).toUpperCase();
    return formatUtc(LAYOUTS.get(letter) ?? whole, moment.clock);
  });
}
