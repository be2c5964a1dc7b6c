// What the bundled filters and tests do with marked text, which they never see.
import { LockedVault } from '../values/markers.ts';
import { Markup, OpenedVault } from '../values/marks.ts';
import type { Opaque, Value } from '../values/value.ts';
import type { Dialect } from './contracts.ts';

export interface MarkRules {
  /** Its result is `Markup`. */
  readonly makesMarkup: boolean;
  /** Its result is `Markup` if its input is. */
  readonly keepsMarkup: boolean;
  /** Given text, it may give back that very text or an argument. Other filters of text make new text, even if it is equal. */
  readonly passesText: boolean;
  /** It makes new text even of a list or dict. */
  readonly makesText: boolean;
}

const MAKES_MARKUP = /^(?:e|escape|forceescape|safe|tojson)$/;
const KEEPS_MARKUP = /^(?:capitalize|center|format|indent|lower|reverse|trim|truncate|upper)$/;
const PASSES_TEXT = /^(?:d|default|mandatory|ternary|extract|string|quote|truncate|expanduser|dict_kv)$/;
const CLASSIC_MAKES_TEXT = /^(?:string|quote)$/;

export const OTHERS_RULES: MarkRules = { makesMarkup: false, keepsMarkup: false, passesText: true, makesText: false };

export function markRulesOf(name: string, dialect: Dialect): MarkRules {
  const passesText = PASSES_TEXT.test(name) && !(dialect === 'classic' && CLASSIC_MAKES_TEXT.test(name));
  return { makesMarkup: MAKES_MARKUP.test(name), keepsMarkup: KEEPS_MARKUP.test(name), passesText, makesText: name === 'join' };
}

/** The result of a filter or test that goes by the mark alone. */
export function answerByMark(kind: 'filter' | 'test', name: string, input: Opaque, dialect: Dialect): Value | undefined {
  if (input instanceof LockedVault) return kind === 'test' && /^(?:un)?defined$/.test(name) ? name === 'defined' : undefined;
  if (input instanceof Markup) {
    if (kind === 'test') return name === 'escaped' || undefined;
    return name === 'e' || name === 'escape' ? input : name === 'type_debug' ? input.typeName : undefined;
  }
  // Up to 2.18 a vault value was an object that only behaved like text.
  if (dialect !== 'classic' || !(input instanceof OpenedVault)) return undefined;
  return kind === 'test' && name === 'string' ? false : name === 'type_debug' ? 'AnsibleVaultEncryptedUnicode' : undefined;
}
