import { classicData } from '../template/output.ts';
import { typeName } from '../values/text.ts';

const STATEMENT = /\s*\{%-.*?%\}|\{%.*?%\}\n?|\{#.*?#\}/gs;
const LATER_BRANCHES = /\{%-?\s*el(?:se|if)\b.*?\{%-?\s*endif\s*-?%\}/gs;

/**
 * The type that `classic` makes of a template's text, where `current` leaves text. It is judged from the text
 * around the tags, with a number for each `{{ }}` and the first branch of each `if`.
 */
export function classicTypeOf(source: string): string | undefined {
  const sample = source
    .replace(LATER_BRANCHES, '')
    .replace(/-%\}\s+/g, '%}')
    .replace(STATEMENT, '')
    .replace(/\{\{.*?\}\}/gs, '0')
    .trimEnd();
  // `[{{ section }}]` and the like are more often a heading or an address than a list.
  const data = /^\[[0.:]*0\]$/.test(sample) ? undefined : classicData(sample);
  return data === undefined ? undefined : typeName(data);
}
