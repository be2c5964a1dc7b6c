import { fromPlain, type Plain } from '../../values/plain.ts';
import { repr } from '../../values/text.ts';
import { fail } from '../plan.ts';

const CLASSES: Readonly<Record<string, { shift: number; special: number }>> = {
  u: { shift: 6, special: 0o4000 },
  g: { shift: 3, special: 0o2000 },
  o: { shift: 0, special: 0o1000 },
};

export interface ModeBase {
  /** The mode that a symbolic one starts from. */
  readonly mode: number;
  readonly isDirectory: boolean;
  readonly umask: number;
}

/** A mode as results show it, such as `0644`. */
export function formatMode(mode: number): string {
  return `0${mode.toString(8).padStart(3, '0')}`;
}

function badMode(mode: string): never {
  return fail('mode must be in octal or symbolic form', { details: `bad symbolic permission for mode: ${mode}` });
}

/** The read, write and execute bits that a letter stands for. */
function accessBits(letter: string, mode: number, isDirectory: boolean): number {
  const copied = CLASSES[letter];
  if (copied) return (mode >> copied.shift) & 7;
  if (letter === 'X') return isDirectory || mode & 0o111 ? 1 : 0;
  return { r: 4, w: 2, x: 1 }[letter] ?? 0;
}

function applyClause(clause: string, base: ModeBase): number {
  const [, who, actions] = /^([ugo]*|a)((?:[-+=][rwxXstugo]*)*)$/.exec(clause) ?? badMode(clause);
  const umask = who ? 0 : base.umask;
  let { mode } = base;
  for (const [, operator, letters = ''] of actions!.matchAll(/([-+=])(\w*)/g)) {
    for (const name of !who || who === 'a' ? 'ugo' : who) {
      const { shift, special } = CLASSES[name]!;
      let bits = letters.includes(name === 'o' ? 't' : 's') ? special : 0;
      for (const letter of letters) bits |= (accessBits(letter, mode, base.isDirectory) << shift) & ~('rwx'.includes(letter) ? umask : 0);
      if (operator === '=') mode &= ~((7 << shift) | special);
      mode = operator === '-' ? mode & ~bits : mode | bits;
    }
  }
  return mode;
}

/** The permission bits for a `mode` option: a number, octal text, or symbolic text such as `u=rwX,g-w`. */
export function resolveMode(wanted: Plain, base: ModeBase): number {
  const octal = typeof wanted === 'string' ? /^\s*(?:0o)?([0-7]+)\s*$/i.exec(wanted) : null;
  const numeric = octal ? parseInt(octal[1]!, 8) : wanted;
  if (typeof numeric === 'number' && Number.isInteger(numeric) && numeric >= 0) return numeric & 0o7777;
  if (typeof wanted !== 'string') badMode(repr(fromPlain(wanted)));
  return wanted.split(',').reduce((mode, clause) => applyClause(clause, { ...base, mode }), base.mode);
}
