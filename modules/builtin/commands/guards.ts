import { fail, type Host } from 'tsible/sdk';

export const guardOptions = {
  chdir: { type: 'string', format: 'path', description: 'The folder to run in.' },
  creates: { type: 'string', format: 'path', description: 'Do not run if this path exists.' },
  removes: { type: 'string', format: 'path', description: 'Run only if this path exists.' },
} as const;

export interface Guards {
  readonly chdir?: string | undefined;
  readonly creates?: string | undefined;
  readonly removes?: string | undefined;
}

export type Obstacle = 'chdir' | 'creates' | 'removes';

/** Sets `found`. With the field separators emptied, an unquoted word is matched against files and nothing else. */
const MATCH = 'match() { IFS=; for found in $1; do if [ -e "$found" ] || [ -L "$found" ]; then return 0; fi; done; return 1; }';
const EXACT = 'match() { [ -e "$1" ]; }';
const LOOK = `[ -z "$1" ] || cd -P "$1" 2>/dev/null || { printf chdir; exit; }
if [ -n "$2" ] && match "$2"; then printf creates; elif [ -n "$3" ] && ! match "$3"; then printf removes; fi`;

/** A relative folder is kept from `CDPATH`, and from being read as an option. */
export function folderOperand(path = ''): string {
  return path === '' || path.startsWith('/') ? path : `./${path}`;
}

/** Python's patterns have no escapes, and `^` is an ordinary character in their sets. */
function shellPattern(pattern: string): string {
  return /[*?[]/.test(pattern) ? pattern.replaceAll('\\', '[\\\\]').replaceAll('[^', '[\\^') : pattern;
}

/** What keeps the command from running, if anything does. */
export async function findObstacle(host: Host, { chdir, creates = '', removes = '' }: Guards, { patterns }: { patterns: boolean }) {
  const paths = patterns ? [creates, removes].map(shellPattern) : [creates, removes];
  const { stdout, stderr, rc } = await host.script(`${patterns ? MATCH : EXACT}\n${LOOK}`, [folderOperand(chdir), ...paths]);
  if (rc !== 0) fail(`Could not look for the command's files: ${stderr.trim()}`);
  return (stdout || undefined) as Obstacle | undefined;
}

/** `FILE exists` or `FILE does not exist`. */
export function describeObstacle(obstacle: 'creates' | 'removes', guards: Guards, quote = ''): string {
  return `${quote}${guards[obstacle]}${quote} ${obstacle === 'creates' ? 'exists' : 'does not exist'}`;
}
