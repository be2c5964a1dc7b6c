import { resolve } from 'node:path';
import { OptionsError } from '../errors/errors.ts';
import type { Loader } from '../loader/loader.ts';
import { expandHome } from '../config/paths.ts';
import { parseKeyValues } from '../playbook/key-value.ts';
import { locate } from '../values/origins.ts';
import { dictFromPlain } from '../values/plain.ts';
import { authored, type Dict, isDict, type Value } from '../values/value.ts';

const ORIGIN = { file: "<CLI option '-e'>" };

function readOption(text: string, loader: Loader, cwd: string): Value {
  if (text.startsWith('@')) return loader.load(resolve(cwd, expandHome(text.slice(1))));
  if (/^[/.]/.test(text)) throw new OptionsError(`Please prepend extra_vars filename '${text}' with '@'`);
  if (/^[[{]/.test(text)) return loader.parse(text, ORIGIN.file);
  return locate(new Map(Array.from(parseKeyValues(text), ([name, value]) => [name, authored(value, ORIGIN)])), () => ORIGIN);
}

/** Each `-e` text in turn. The strings in an object are text, never templates. */
export function readExtraVars(options: readonly (string | object)[], loader: Loader, cwd: string): Dict[] {
  return options.map((option) => {
    if (typeof option !== 'string') return dictFromPlain(option);
    const vars = readOption(option, loader, cwd);
    if (isDict(vars)) return vars;
    throw new OptionsError(`Invalid extra vars data supplied. '${option}' could not be made into a dictionary`);
  });
}
