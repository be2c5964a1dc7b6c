import { DateTime, defineFilter, expectText, strptime } from 'tsible/sdk';

/** Each locale knows only the abbreviations of its own part of the world. */
function zoneName(date: Date): string {
  const names = ['en-US', 'en-GB', 'en-AU', 'en-IN', 'ja-JP'].map(
    (locale) =>
      new Intl.DateTimeFormat(locale, { timeZoneName: 'short' }).formatToParts(date).find((part) => part.type === 'timeZoneName')!.value,
  );
  return names.find((name) => /^[A-Z]+$/.test(name)) ?? names[0]!;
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
    return moment.strftime(format, utc ? 'GMT' : format.includes('Z') ? zoneName(date) : '');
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
