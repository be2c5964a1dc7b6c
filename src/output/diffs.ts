import { structuredPatch } from 'diff';
import { truthy } from '../values/compare.ts';
import { str } from '../values/text.ts';
import type { Dict, Value } from '../values/value.ts';
import { alignLines } from './align-lines.ts';
import type { Colour, Span } from './display.ts';

/** Past this many changed lines, finding the shortest diff would take quadratic time. */
const MOST_EDITS = 3000;
const COLOURS: Readonly<Record<string, Colour>> = { '+': 'COLOR_DIFF_ADD', '-': 'COLOR_DIFF_REMOVE', '@': 'COLOR_DIFF_LINES' };

function range(start: number, length: number): string {
  if (length === 1) return String(start);
  return `${length === 0 ? start - 1 : start},${length}`;
}

function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function wholeReplacement(removed: string[], added: string[]): string[] {
  const marked = (sign: string, lines: string[]) => lines.map((line) => sign + line.replace(/\n$/, ''));
  return [`@@ -${range(1, removed.length)} +${range(1, added.length)} @@`, ...marked('-', removed), ...marked('+', added)];
}

/** The hunks of a unified diff, as Python's difflib would write them. */
export function hunkLines(before: string, after: string, context: number): string[] {
  const [oldLines, newLines] = [linesOf(before), linesOf(after)];
  const partners = alignLines(oldLines, newLines);
  // Only lines that are partners get the same label, which leaves the library no other way to pair them.
  const oldText = oldLines.map((line, index) => `${partners.get(index) ?? ''}:${line}`).join('');
  const newText = newLines.map((line, index) => `${index}:${line}`).join('');
  const patch = structuredPatch('', '', oldText, newText, '', '', { context, maxEditLength: MOST_EDITS });
  if (!patch) return wholeReplacement(oldLines, newLines);
  return patch.hunks.flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines.map((line) => line.replace(/^(.)\d*:/, '$1')),
  ]);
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
