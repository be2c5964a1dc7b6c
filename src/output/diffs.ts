import { truthy } from '../values/compare.ts';
import { str } from '../values/text.ts';
import type { Dict, Value } from '../values/value.ts';
import { alignLines } from './align-lines.ts';
import type { Colour, Span } from './display.ts';

const COLOURS: Readonly<Record<string, Colour>> = { '+': 'COLOR_DIFF_ADD', '-': 'COLOR_DIFF_REMOVE', '@': 'COLOR_DIFF_LINES' };

function range(start: number, length: number): string {
  if (length === 1) return String(start);
  return `${length === 0 ? start - 1 : start},${length}`;
}

function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Old lines that give way to new ones, each up to but without its end. */
interface Edit {
  readonly oldStart: number;
  readonly oldEnd: number;
  readonly newStart: number;
  readonly newEnd: number;
}

/** The edits of each hunk. Edits share a hunk if their contexts touch. */
function groupEdits(before: readonly string[], after: readonly string[], context: number): Edit[][] {
  const partners = alignLines(before, after).set(before.length, after.length);
  const hunks: Edit[][] = [];
  let [oldStart, newStart] = [0, 0];
  for (let oldEnd = 0; oldEnd <= before.length; oldEnd++) {
    const newEnd = partners.get(oldEnd);
    if (newEnd === undefined) continue;
    if (oldEnd > oldStart || newEnd > newStart) {
      if (oldStart - (hunks.at(-1)?.at(-1)?.oldEnd ?? -Infinity) > 2 * context) hunks.push([]);
      hunks.at(-1)!.push({ oldStart, oldEnd, newStart, newEnd });
    }
    [oldStart, newStart] = [oldEnd + 1, newEnd + 1];
  }
  return hunks;
}

function marked(sign: string, lines: readonly string[]): string[] {
  return lines.flatMap((line) => (line.endsWith('\n') ? sign + line.slice(0, -1) : [sign + line, '\\ No newline at end of file']));
}

/** The hunks of a unified diff, as Python's difflib would write them. */
export function hunkLines(before: string, after: string, context: number): string[] {
  const [oldLines, newLines] = [linesOf(before), linesOf(after)];
  return groupEdits(oldLines, newLines, context).flatMap((edits) => {
    const [first, last] = [edits[0]!, edits.at(-1)!];
    const [lead, trail] = [Math.min(context, first.oldStart), Math.min(context, oldLines.length - last.oldEnd)];
    const span = (start: number, end: number) => range(start - lead + 1, lead + end - start + trail);
    return [
      `@@ -${span(first.oldStart, last.oldEnd)} +${span(first.newStart, last.newEnd)} @@`,
      ...marked(' ', oldLines.slice(first.oldStart - lead, first.oldStart)),
      ...edits.flatMap(({ oldStart, oldEnd, newStart, newEnd }, index) => [
        ...marked('-', oldLines.slice(oldStart, oldEnd)),
        ...marked('+', newLines.slice(newStart, newEnd)),
        ...marked(' ', oldLines.slice(oldEnd, edits[index + 1]?.oldStart ?? oldEnd + trail)),
      ]),
    ];
  });
}

/** What `--diff` prints; nothing if there is no difference. */
export function formatDiffs(diffs: readonly Dict[], context: number, serialize: (data: Value) => string): Span[] {
  const text = (side: Value = null) => (typeof side === 'string' ? side : side === null ? '' : serialize(side));
  return diffs.flatMap((diff) => {
    const spans: Span[] = [];
    for (const [side, name] of [
      ['dst', 'destination'],
      ['src', 'source'],
    ]) {
      const larger = diff.get(`${side}_larger`) ?? null;
      if (truthy(diff.get(`${side}_binary`) ?? null)) spans.push(`diff skipped: ${name} file appears to be binary\n`);
      if (truthy(larger)) spans.push(`diff skipped: ${name} file size is greater than ${str(larger)}\n`);
    }
    const hunks = diff.has('before') && diff.has('after') ? hunkLines(text(diff.get('before')), text(diff.get('after')), context) : [];
    const header = (side: string) => (diff.has(`${side}_header`) ? `${side}: ${str(diff.get(`${side}_header`)!)}` : side);
    if (hunks.length > 0) {
      for (const line of [`--- ${header('before')}`, `+++ ${header('after')}`, ...hunks]) spans.push([`${line}\n`, COLOURS[line[0]!]]);
      spans.push('\n');
    }
    if (truthy(diff.get('prepared') ?? null)) spans.push(str(diff.get('prepared')!));
    return spans;
  });
}
