import { closeSync, openSync, readSync, type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';

export type Environment = Readonly<Record<string, string | undefined>>;

/** An absolute path, with `~` and the variables that are set expanded. Links are not followed. */
export function expandPath(path: string, base: string, env: Environment): string {
  const expanded = path.replace(/\$(?:(\w+)|\{([^}]*)\})/g, (whole, bare?: string, braced?: string) => env[bare ?? braced!] ?? whole);
  return resolve(
    base,
    expanded.replace(/^~(?=\/|$)/, () => env['HOME'] ?? homedir()),
  );
}

/** What a path leads to; nothing if it cannot be reached, whatever the reason. */
export function inspectPath(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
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
