/** The text with `line` in place of the lines that `pattern` matches, or at its end if none does. */
export function withLine(text: string | undefined, pattern: RegExp, line: string): string {
  const all = text ? text.replace(/\n$/, '').split('\n') : [];
  const at = all.findIndex((candidate) => pattern.test(candidate));
  const others = all.filter((candidate) => !pattern.test(candidate));
  return `${others.toSpliced(at < 0 ? others.length : at, 0, line).join('\n')}\n`;
}
