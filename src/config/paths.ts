import { closeSync, lstatSync, openSync, readFileSync, readSync, type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';

export type Environment = Readonly<Record<string, string | undefined>>;

function homeOf(user: string): string | undefined {
  return readFileSync('/etc/passwd', 'utf8')
    .split('\n')
    .map((line) => line.split(':'))
    .find(([name]) => name === user)?.[5];
}

/** Expands `~` and `~user` on the controller. */
export function expandHome(path: string, env: Environment = process.env): string {
  return path.replace(/^~([^/]*)/, (whole, user: string) => (user === '' ? (env['HOME'] ?? homedir()) : (homeOf(user) ?? whole)));
}

/** An absolute path, with `~` and the variables that are set expanded. Links are not followed. */
export function expandPath(path: string, base: string, env: Environment): string {
  const expanded = path.replace(/\$(?:(\w+)|\{([^}]*)\})/g, (whole, bare?: string, braced?: string) => env[bare ?? braced!] ?? whole);
  return resolve(base, expandHome(expanded, env));
}

/** What a path leads to; nothing if it cannot be reached, whatever the reason. */
export function inspectPath(path: string, follow = true): Stats | undefined {
  try {
    return (follow ? statSync : lstatSync)(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Node hands any other file to `sh`, so data that is executable by mistake would run as commands. */
export function isProgram(path: string): boolean {
  const start = Buffer.alloc(4);
  const descriptor = openSync(path, 'r');
  try {
    readSync(descriptor, start);
  } finally {
    closeSync(descriptor);
  }
  return /^(#!|.ELF|[\xca\xcf][\xfe\xfa])/s.test(start.toString('latin1'));
}
