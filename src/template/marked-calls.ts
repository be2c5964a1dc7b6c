// What the bundled filters and tests do with marked text, which they never see.
import { LockedVault } from '../values/markers.ts';
import { Markup, OpenedVault, unmarked } from '../values/marks.ts';
import type { Opaque, Value } from '../values/value.ts';
import { carryMarks } from './carry-marks.ts';
import type { Dialect } from './contracts.ts';
import type { TemplateEnvironment } from './environment.ts';

export interface MarkRules {
  /** Without its collection. */
  readonly name: string;
  /** Its result is `Markup`. */
  readonly makesMarkup: boolean;
  /** Its result is `Markup` if its input is. */
  readonly keepsMarkup: boolean;
  /** Given text, it may give back that very text or an argument. Other filters of text make new text, even if it is equal. */
  readonly passesText: boolean;
}

const MAKES_MARKUP = /^(?:e|escape|forceescape|safe|tojson)$/;
const KEEPS_MARKUP = /^(?:capitalize|center|format|indent|lower|reverse|trim|truncate|upper)$/;
const PASSES_TEXT = /^(?:d|default|mandatory|ternary|extract|string|quote|truncate|expanduser|dict_kv)$/;
const CLASSIC_MAKES_TEXT = /^(?:string|quote)$/;

export const OTHERS_RULES: MarkRules = { name: '', makesMarkup: false, keepsMarkup: false, passesText: true };

export function markRulesOf(fullName: string): MarkRules {
  const name = fullName.slice(fullName.lastIndexOf('.') + 1);
  return { name, makesMarkup: MAKES_MARKUP.test(name), keepsMarkup: KEEPS_MARKUP.test(name), passesText: PASSES_TEXT.test(name) };
}

/** A plugin that is running. */
export interface Call {
  readonly input: Value;
  /** How many filters and tests it has called, which for `map` and `select` is the index of the item. */
  turns: number;
  /** What it has asked its context for, with the marks. */
  lent?: Value[];
}

/** A filter's result with the marks of what it passed through. `given` is its input, its arguments and its keywords. */
export function withMarks(
  { markedTexts, dialect }: TemplateEnvironment,
  rules: MarkRules,
  result: Value,
  call: Call,
  given: Value[],
): Value {
  const { name, passesText } = rules;
  const { input, lent = [] } = call;
  const makesText =
    typeof unmarked(input) === 'string' ? !passesText || (dialect === 'classic' && CLASSIC_MAKES_TEXT.test(name)) : name === 'join';
  if (makesText) return result;
  if (Object.is(result, input)) return given[0]!;
  const slot = Array.isArray(input) && name === 'last' ? input.length - 1 : name === 'first' ? 0 : undefined;
  return carryMarks(markedTexts, result, name === 'map' ? [...lent, given[2]!] : [...given, ...lent], slot);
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
