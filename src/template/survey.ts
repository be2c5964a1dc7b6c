import { hiddenField } from '../values/hidden-field.ts';
import { within } from '../values/limits.ts';
import { Blank } from '../values/markers.ts';
import { type Container, hasMarks } from '../values/marks.ts';
import { Range } from '../values/range.ts';
import { Deferred, OMIT, Opaque, Tuple, Undefined, type Value } from '../values/value.ts';
import { isLazy } from './lazy.ts';
import { Transient } from './runtime/callable.ts';

/** What is somewhere in a value. */
export interface Survey {
  /** How many values, counting a shared one each time it appears. */
  readonly weight: number;
  readonly deferred: boolean;
  /** Something that a finished value cannot hold. */
  readonly unfinished: boolean;
  readonly marked: boolean;
}

type Tally = { -readonly [Name in keyof Survey]: Survey[Name] };

const PLAIN: Survey = { weight: 1, deferred: false, unfinished: false, marked: false };
const UNFINISHED: Survey = { ...PLAIN, unfinished: true };
const DEFERRED: Survey = { ...UNFINISHED, deferred: true };
const surveys = hiddenField<Survey>();

export const isSurveyed = (container: Container): boolean => surveys.get(container) !== undefined;

export function isKnownUnmarked(container: Container): boolean {
  const known = surveys.get(container);
  return known !== undefined && !known.marked && !known.unfinished;
}

function add(tally: Tally, inner: Survey): void {
  tally.weight += inner.weight;
  tally.deferred ||= inner.deferred;
  tally.unfinished ||= inner.unfinished;
  tally.marked ||= inner.marked;
}

const emptyTally = (container: Container): Tally => ({
  weight: 1,
  deferred: false,
  unfinished: container instanceof Tuple,
  marked: hasMarks(container),
});

function remember(container: Container, tally: Tally): Survey {
  within('values in one result', tally.weight);
  surveys.set(container, tally);
  return tally;
}

/** Only for values that will not change again, since the answer is remembered. */
export function survey(value: Value): Survey {
  if (typeof value !== 'object' || value === null) return PLAIN;
  const known = surveys.get(value);
  if (known) return known;
  if (value instanceof Uint8Array) return PLAIN;
  if (value instanceof Opaque) {
    if (value instanceof Deferred) return DEFERRED;
    return value === OMIT || value instanceof Undefined || value instanceof Blank || value instanceof Range || value instanceof Transient
      ? UNFINISHED
      : PLAIN;
  }
  if (isLazy(value)) return UNFINISHED;
  const tally = emptyTally(value);
  for (const item of value.values()) add(tally, survey(item));
  return remember(value, tally);
}

/** A shorter walk costs less than remembering its result. */
const WORTH_SAVING = 32;

const sizeOf = (value: Value): number => (value instanceof Map ? value.size : Array.isArray(value) ? value.length : NaN);

/** Saves a walk through a list or dict made of all the entries of `first` and `second`, which a loop may grow thousands of times. */
export function surveyJoined(whole: Value, first: Value, second: Value): void {
  if (!(whole instanceof Map || Array.isArray(whole)) || !(first instanceof Map || Array.isArray(first)) || !isSurveyed(first)) return;
  if (sizeOf(first) < WORTH_SAVING || sizeOf(whole) !== sizeOf(first) + sizeOf(second) || survey(second).unfinished) return;
  const tally = { ...emptyTally(whole), weight: -1 };
  add(tally, survey(first));
  add(tally, survey(second));
  remember(whole, tally);
}
