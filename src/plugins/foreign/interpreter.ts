import { basename } from 'node:path/posix';
import { splitWords } from '../../host/words.ts';
import { str } from '../../values/text.ts';
import type { ForeignCall } from './call.ts';

export interface Interpreter {
  readonly command: readonly string[];
  /** Set where it has just been found on the host. */
  readonly discovered?: string;
}

export const DISCOVERED_FACT = 'discovered_interpreter_python';
const USUAL_PYTHONS = [...[14, 13, 12, 11, 10, 9].map((minor) => `python3.${minor}`), '/usr/bin/python3', 'python3'];
const FIRST_FOUND = 'for name do command -v "$name" && break; done';

async function discover({ host, task, services }: ForeignCall, usual: readonly string[]): Promise<Interpreter> {
  const known = task.fact(DISCOVERED_FACT);
  if (typeof known === 'string') return { command: [known] };
  const listed = task.targetVariable('ansible_interpreter_python_fallback');
  const names = Array.isArray(listed) ? listed.map(str) : typeof listed === 'string' ? listed.trim().split(/\s*,\s*/) : usual;
  const key = `interpreter ${names.join()}`;
  let found = host.memo.get(key) as string | undefined;
  if (!found) {
    services.message('Attempting python interpreter discovery.', 3, host.name);
    // `sudo` has a PATH of its own, and Ansible looks on the login's.
    found = (await task.otherHost('login').script(FIRST_FOUND, names)).stdout.trim();
    // A later task may install one, so finding none is not remembered.
    if (!found.startsWith('/')) return { command: ['/usr/bin/python3'] };
    host.memo.set(key, found);
  }
  return { command: [found], discovered: found };
}

/** What runs a module with this first line: `ansible_NAME_interpreter` replaces the program that it names. */
export async function interpreterFor(call: ForeignCall, shebang: readonly string[], pythons = USUAL_PYTHONS): Promise<Interpreter> {
  const [program = '/usr/bin/python', ...flags] = shebang;
  const name = basename(program);
  const isPython = name === 'python';
  const set = call.task.targetVariable(`ansible_${name}_interpreter`) ?? (isPython ? call.services.config.get('INTERPRETER_PYTHON') : '');
  const chosen = str(set ?? '').trim();
  if (isPython && /^(auto(_legacy)?(_silent)?)?$/.test(chosen)) {
    const { command, discovered } = await discover(call, pythons);
    return { command: [...command, ...flags], discovered };
  }
  const words = await Promise.all(splitWords(chosen).map(async (word) => (/^~|\$/.test(word) ? call.host.expandPath(word) : word)));
  const start = words.length === 0 ? [program] : /^\w+=/.test(words[0]!) ? ['env', ...words] : words;
  return { command: [...start, ...flags] };
}
