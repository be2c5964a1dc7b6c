import { DateTime, defineFilter, expectText, strptime } from 'tsible/sdk';

/** Each locale knows only the abbreviations of its own part of the world. A zone that has none is named by its offset, as `+03`. */
function zoneName(date: Date, offset: string): string {
  for (const locale of ['en-US', 'en-GB', 'en-AU', 'en-IN', 'ja-JP']) {
    const name = date.toLocaleTimeString(locale, { timeZoneName: 'short' }).split(' ').at(-1)!;
    if (/^[A-Z]+$/.test(name)) return name;
  }
  return offset.replace(/00$/, '');
}

export const strftime = defineFilter({
  name: 'strftime',
  summary: 'A time, laid out by the format that is the input.',
  examples: "{{ '%Y-%m-%d' | strftime }}",
  exact: true,
  options: {
    second: { type: 'number', description: 'Seconds since 1970; now by default.' },
    utc: { type: 'boolean', default: false, description: 'Show UTC, not local time.' },
  },
  apply(input, { second = Date.now() / 1000, utc }) {
    // Unlike a datetime's method, the filter lacks Python's own directives.
    const format = expectText(input, 'strftime').replace(/%(?:(f|:z)|.)/gs, (directive, own) => (own ? `%${directive}` : directive));
    const date = new Date(second * 1000);
    const moment = DateTime.fromEpoch(Math.floor(second), utc).withOffset(utc ? 0 : -date.getTimezoneOffset() * 60);
    return moment.strftime(format, utc ? 'GMT' : format.includes('Z') ? zoneName(date, moment.strftime('%z')) : '');
  },
});

export const toDatetime = defineFilter({
  name: 'to_datetime',
  summary: 'The date and time that a text spells.',
  exact: true,
  strict: true,
  options: { format: { type: 'string', default: '%Y-%m-%d %H:%M:%S', description: 'The layout of the text.' } },
  apply: (input, { format }) => strptime(expectText(input, 'to_datetime'), format),
});
