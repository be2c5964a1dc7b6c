import { defineModule, fail, unchanged } from 'tsible/sdk';
import { lines, words } from '../facts/survey.ts';
import { flag, runTool } from './steps.ts';

const COMPLAINTS: Record<number, string> = {
  1: 'Missing arguments, or database unknown.',
  2: 'One or more supplied key could not be found in the database.',
  3: 'Enumeration not supported on this database.',
};

export default defineModule({
  name: 'getent',
  summary: "Read one of the host's name databases into the fact `getent_DATABASE`.",
  options: {
    database: { type: 'string', description: 'Such as `passwd`, `group`, `hosts` or `services`.' },
    key: { type: 'string', description: 'The entry to look up; all of them by default.' },
    service: { type: 'string', description: 'The only source to ask, such as `files`.' },
    split: { type: 'string', description: 'What separates fields: a colon in the account databases, and otherwise blanks.' },
    fail_key: { type: 'boolean', default: true, description: 'Fail if `key` is not found, instead of giving null for it.' },
  },
  required: ['database'],
  returns: { ansible_facts: "`getent_DATABASE`: each entry's other fields by its first; a list of those where entries share it." },
  examples: `- getent:
    database: passwd
    key: root`,

  async plan({ args: { database, key, service, split, fail_key }, host }) {
    const operands = key === undefined ? [database] : [database, key];
    const guard = flag(
      '--',
      operands.some((operand) => operand.startsWith('-')),
    );
    const { rc, stdout } = await runTool(host, ['getent', ...flag('-s', service), ...guard, ...operands]);
    const fact = `getent_${database}`;
    if (rc === 2 && !fail_key) return unchanged({ ansible_facts: { [fact]: new Map([[key ?? null, null]]) }, msg: COMPLAINTS[rc] });
    if (rc !== 0) fail(COMPLAINTS[rc] ?? 'Unexpected failure!');
    const separator = split ?? (/^(passwd|g?shadow|group)$/.test(database) ? ':' : undefined);
    const entries = new Map<string, string[][]>();
    for (const [name = '', ...fields] of lines(stdout).map((line) => (separator ? line.split(separator) : words(line)))) {
      (entries.get(name) ?? entries.set(name, []).get(name))?.push(fields);
    }
    return unchanged({ ansible_facts: { [fact]: new Map([...entries].map(([name, rows]) => [name, rows.length > 1 ? rows : rows[0]])) } });
  },
});
