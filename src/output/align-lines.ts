/** In a text of this many lines or more, a line that makes up over 1% of it cannot start a match. */
const LONG_TEXT = 200;
/** Bounds the search, which is quadratic at worst. What is left when it runs out counts as changed. */
const MOST_COMPARISONS = 20_000_000;

/** A stretch of the old lines and one of the new, each up to but without its end. */
interface Window {
  readonly oldStart: number;
  readonly oldEnd: number;
  readonly newStart: number;
  readonly newEnd: number;
  /** No run in it is longer, so the search ends at the first of this length. */
  readonly longest: number;
}

function placesOf(lines: readonly string[]): Map<string, number[]> {
  const places = new Map<string, number[]>();
  for (const [index, line] of lines.entries()) {
    if (!places.has(line)) places.set(line, []);
    places.get(line)!.push(index);
  }
  const most = lines.length < LONG_TEXT ? Infinity : Math.floor(lines.length / 100) + 1;
  return new Map([...places].filter(([, indexes]) => indexes.length <= most));
}

/**
 * For each old line that stays, its index among the new. The longest common run is kept first, then the same on either side of it
 * (Ratcliff and Obershelp's method). That is how Ansible's diffs pair lines; a shortest edit pairs blank and repeated lines otherwise.
 */
export function alignLines(before: readonly string[], after: readonly string[]): Map<number, number> {
  const places = placesOf(after);
  let budget = MOST_COMPARISONS;

  const longestRun = ({ oldStart, oldEnd, newStart, newEnd, longest }: Window) => {
    let [from, to, length] = [oldStart, newStart, 0];
    /** By diagonal, the latest run on it. */
    const runs = new Map<number, { start: number; end: number }>();
    for (let old = oldStart; old < oldEnd && length < longest && budget > 0; old++) {
      const candidates = places.get(before[old]!) ?? [];
      budget -= candidates.length + 1;
      for (const place of candidates) {
        if (place < newStart || place >= newEnd) continue;
        const latest = runs.get(place - old);
        const run = latest?.end === old ? latest : { start: old, end: old };
        runs.set(place - old, run);
        if (++run.end - run.start > length) [from, to, length] = [run.start, run.start + place - old, run.end - run.start];
      }
    }
    const found = length;
    while (from > oldStart && to > newStart && before[from - 1] === after[to - 1]) [from, to, length] = [from - 1, to - 1, length + 1];
    while (from + length < oldEnd && to + length < newEnd && before[from + length] === after[to + length]) length++;
    return { from, to, length, found };
  };

  const partners = new Map<number, number>();
  const windows: Window[] = [{ oldStart: 0, oldEnd: before.length, newStart: 0, newEnd: after.length, longest: Infinity }];
  for (const window of windows) {
    const { from, to, length, found } = longestRun(window);
    for (let step = 0; step < length; step++) partners.set(from + step, to + step);
    if (length === 0) continue;
    const rest = { ...window, longest: found };
    windows.push({ ...rest, oldEnd: from, newEnd: to }, { ...rest, oldStart: from + length, newStart: to + length });
  }
  return partners;
}
