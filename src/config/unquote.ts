/** Takes off a pair of quotes, unless the second is escaped. */
export function unquote(text: string): string {
  return /^(["']).*(?<!\\)\1$/s.test(text) ? text.slice(1, -1) : text;
}
