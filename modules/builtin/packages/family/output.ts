import { type ExecResult, fail } from 'tsible/sdk';

/** Makes a tool speak the English that is parsed here. */
export const PLAIN_LOCALE = { LANG: 'C.UTF-8', LC_ALL: 'C.UTF-8', LC_MESSAGES: 'C.UTF-8', LANGUAGE: 'C' } as const;

export function linesOf(text: string): string[] {
  return text.split(/\r?\n/).filter((line) => line.trim() !== '');
}

export function streamsOf({ rc, stdout, stderr }: ExecResult): { rc: number; stdout: string; stderr: string } {
  return { rc, stdout, stderr };
}

/** Passes on the result of a program that was there to run. */
export function found(program: string, ran: ExecResult): ExecResult {
  return ran.rc === 127 ? fail(`Failed to find required executable "${program}" on the host.`, streamsOf(ran)) : ran;
}

/** A name that a tool would read as one of its own flags could make it do anything. */
export function refuseFlags(names: readonly string[]): void {
  const flag = names.find((name) => name.startsWith('-'));
  if (flag !== undefined) fail(`No package matching '${flag}' is available`);
}
