// A plugin sees plain strings, so the marks on what it passes through are put back afterwards, by the text.
import { type Container, MarkedText, noted, OpenedVault, slotOfKey, unmarked, withMark } from '../values/marks.ts';
import type { Value } from '../values/value.ts';
import { entriesRead, isLazy } from './lazy.ts';
import { isSurveyed } from './survey.ts';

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
