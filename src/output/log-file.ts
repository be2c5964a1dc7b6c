import { appendFileSync, openSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';

export type LogLevel = 'INFO' | 'WARNING' | 'ERROR';

/** The `log_path` file, in Ansible's layout. */
export function openLog(path: string, user: string): (level: LogLevel, text: string) => void {
  const descriptor = openSync(path, 'a');
  return (level, text) => {
    const now = new Date();
    const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
    const stamp = local.slice(0, -1).replace('T', ' ').replace('.', ',');
    const message = stripVTControlCharacters(text).replace(/^\n+|\n$/g, '');
    appendFileSync(descriptor, `${stamp} p=${process.pid} u=${user} n=ansible ${level}| ${message}\n`);
  };
}
