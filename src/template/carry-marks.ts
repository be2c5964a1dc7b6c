// A plugin sees plain strings, so the marks on what it passes through are put back afterwards, by the text.
import { type Container, hasMarks, MarkedText, noted, OpenedVault, slotOfKey, unmarked, withMark } from '../values/marks.ts';
import type { Value } from '../values/value.ts';
import { entriesRead, isLazy } from './lazy.ts';
import { isKnownUnmarked, isSurveyed } from './survey.ts';

interface Occurrence {
  readonly container: Container;
  readonly slot: Value;
  readonly value: Value;
}

/** The places in some values at which there is a text that has been marked somewhere in this run. */
class Search {
  readonly seen = new Set<Container>();
  readonly found = new Map<Value, Occurrence[]>();
  private readonly texts: ReadonlySet<string>;
  private readonly skips: (container: Container) => boolean;

  constructor(texts: ReadonlySet<string>, roots: Value[], skips: (container: Container) => boolean = () => false) {
    this.texts = texts;
    this.skips = skips;
    this.visit(roots);
  }

  private visit(container: Container): void {
    if (this.seen.has(container) || this.skips(container)) return;
    this.seen.add(container);
    for (const [slot, item] of entriesRead(container)) {
      if (typeof slot === 'string' && this.texts.has(slot)) this.add(container, slotOfKey(slot), slot);
      if (item instanceof Map || Array.isArray(item)) this.visit(item);
      else if (item instanceof MarkedText || (typeof item === 'string' && this.texts.has(item))) this.add(container, slot, item);
    }
  }

  private add(container: Container, slot: Value, item: Value): void {
    const occurrences = this.found.get(unmarked(item)) ?? [];
    occurrences.push({ container, slot, value: withMark(container, slot, item) });
    this.found.set(unmarked(item), occurrences);
  }
}

/** How many values are looked at in the hope of saving a search. */
const GLANCE = 64;

/** What is left of `budget` after a look at the value, or less than nothing if it may hold a mark. */
function glance(value: Value, budget: number): number {
  if (typeof value !== 'object' || value === null) return budget - 1;
  if (!(value instanceof Map || Array.isArray(value))) return value instanceof MarkedText ? -1 : budget - 1;
  let left = budget - 1;
  if (isKnownUnmarked(value)) return left;
  if (isLazy(value) || hasMarks(value)) return -1;
  for (const item of value.values()) if (left < 0 || (left = glance(item, left)) < 0) break;
  return left;
}

/** False only if there is certainly no mark in any of the values. */
export function mayHoldMarks(values: Value[] = []): boolean {
  return values.some((value) => glance(value, GLANCE) < 0);
}

/** Equal texts may differ in their marks. Where neither order nor key tells them apart, the answer errs towards secrecy. */
function choose(sources: Occurrence[], slot: Value | undefined): Value | undefined {
  const sameSlot = slot === undefined ? undefined : sources.findLast((source) => source.slot === slot);
  const safest = (): Occurrence | undefined =>
    sources.find(({ value }) => value instanceof OpenedVault) ?? sources.find(({ value }) => typeof value === 'string');
  return (sameSlot ?? safest() ?? sources[0])?.value;
}

/** `result` with the marks that its texts had in `given`. A lone text is taken to come from `slot`, if it was there. */
export function carryMarks(texts: ReadonlySet<string>, result: Value, given: Value[], slot?: Value): Value {
  if (typeof result === 'string')
    return texts.has(result) ? (choose(new Search(texts, given).found.get(result) ?? [], slot) ?? result) : result;
  if (!(result instanceof Map || Array.isArray(result)) || given.includes(result)) return result;
  const made = new Search(texts, [result], (container) => isLazy(container) || isSurveyed(container));
  if (made.found.size === 0) return result;
  const before = new Search(texts, given);
  for (const [text, occurrences] of made.found) {
    const targets = occurrences.filter(({ container }) => !before.seen.has(container));
    const all = before.found.get(text) ?? [];
    const moved = all.filter(({ container }) => !made.seen.has(container));
    targets.forEach((target, index) => {
      const key = typeof target.slot === 'string' ? target.slot : undefined;
      const mark = moved.length === targets.length ? moved[index]!.value : choose(moved.length > 0 ? moved : all, key);
      if (typeof target.value === 'string' && mark instanceof MarkedText) noted(target.container, target.slot, mark);
    });
  }
  return result;
}
