import { TsibleError } from '../errors/errors.ts';

/** A template asked for too much. Unlike other errors, this one is never put off until the value is used. */
export class LimitError extends TsibleError {}

const LIMITS = {
  'items in a list': 5_000_000,
  'characters of text': 100_000_000,
  'bits in an integer': 1_000_000,
  'loop turns and calls': 20_000_000,
  'values in one result': 50_000_000,
} as const;

/** Returns `amount`, unless it is past the limit. */
export function within(what: keyof typeof LIMITS, amount: number): number {
  if (amount > LIMITS[what]) throw new LimitError(`A template went past the limit of ${LIMITS[what].toLocaleString('en')} ${what}.`);
  return amount;
}

export function repeatText(text: string, count: number): string {
  return within('characters of text', text.length * count) > 0 ? text.repeat(count) : '';
}
