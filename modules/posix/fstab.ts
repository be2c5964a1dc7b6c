import { escapeField } from '../builtin/facts/mounts.ts';
import { words } from '../builtin/facts/survey.ts';

export interface FstabEntry {
  readonly src: string | undefined;
  readonly name: string;
  readonly fstype: string | undefined;
  readonly opts: string;
  readonly dump: string;
  readonly passno: string;
}

const fieldsOf = (line: string) => words(line.replace(/(^|\s)#.*/, ''));

/** Swap areas all have the mount point `none`, so their source tells them apart. */
function isFor(entry: FstabEntry, line: string): boolean {
  const fields = fieldsOf(line);
  const [src, name, fstype] = fields;
  if (fields.length < 4 || fields.length > 6 || name !== escapeField(entry.name)) return false;
  return entry.src === undefined || name !== 'none' || fstype !== 'swap' || src === escapeField(entry.src);
}

const linesOf = (text: string) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export function withEntry(text: string, entry: FstabEntry): string {
  const wanted = [entry.src, entry.name, entry.fstype, entry.opts, entry.dump, entry.passno].map((field) => escapeField(field)).join(' ');
  const lines = linesOf(text);
  if (!lines.some((line) => isFor(entry, line))) return `${text}${/^$|\n$/.test(text) ? '' : '\n'}${wanted}\n`;
  return lines.map((line) => (isFor(entry, line) && fieldsOf(line).join(' ') !== wanted ? `${wanted}\n` : line)).join('');
}

export function withoutEntry(text: string, entry: FstabEntry): string {
  return linesOf(text)
    .filter((line) => !isFor(entry, line))
    .join('');
}
