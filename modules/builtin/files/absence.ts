/** For a path in `$p` that cannot be seen, prints `error REASON` unless it is simply missing. It uses builtins alone. */
export const EXPLAIN_ABSENCE = `while p=\${p%/*}; [ -n "$p" ] && [ "$p" != . ] && [ ! -e "$p" ]; do :; done
if [ ! -d "\${p:-/}" ]; then echo 'error Not a directory'; elif [ ! -x "\${p:-/}" ]; then echo 'error Permission denied'; fi`;

export function reasonIn(output: string): string | undefined {
  return /^error (.*)/.exec(output)?.[1];
}
