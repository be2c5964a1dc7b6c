function matchesOne(text: string, pattern: string): boolean {
  if (!/[*?]/.test(pattern)) return text === pattern;
  return new RegExp(
    `^${pattern
      .replace(/[^\w*?]/g, '\\$&')
      .replace(/\*+/g, '.*')
      .replaceAll('?', '.')}$`,
  ).test(text);
}

/** OpenSSH's pattern lists: `*` and `?`, where any match of a pattern that starts with `!` rules the text out. */
export function matchesList(text: string, patterns: readonly string[]): boolean {
  let matched = false;
  for (const pattern of patterns) {
    if (!pattern.startsWith('!')) matched ||= matchesOne(text, pattern);
    else if (matchesOne(text, pattern.slice(1))) return false;
  }
  return matched;
}
