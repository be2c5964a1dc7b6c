import { Chalk, type ChalkInstance } from 'chalk';

const BASIC = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'] as const;
const SYNONYMS: Readonly<Record<string, string>> = { 'dark gray': 'bright black', 'bright gray': 'white', white: 'bright white' };

/** A style from Ansible's name for a colour: `red`, `bright red`, `color208`, `rgb520` or `gray12`. */
export function styleOf(colour: string): ChalkInstance {
  const chalk = new Chalk({ level: 2 });
  const [, index, cube, gray] = /^(?:color(\d+)|rgb([0-5]{3})|gray(\d+))$/.exec(colour) ?? [];
  if (index) return chalk.ansi256(Number(index));
  if (cube) return chalk.ansi256(16 + Number.parseInt(cube, 6));
  if (gray) return chalk.ansi256(232 + Number(gray));
  const name = (SYNONYMS[colour] ?? colour).replace('purple', 'magenta');
  const basic = BASIC.find((candidate) => name.endsWith(candidate));
  if (!basic) return chalk;
  return name.startsWith('bright ') ? chalk.bold[basic] : chalk[basic];
}
