import { TsibleError } from '../errors/errors.ts';
import { parseFloatText, parseInteger, toBoolean } from '../values/convert.ts';
import { JsonError, parseJson } from '../values/json.ts';
import { parseLiteral } from '../values/literal.ts';
import { repr, str, typeName } from '../values/text.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';

export type ArgumentType = 'str' | 'int' | 'float' | 'bool' | 'list' | 'dict';

function toDict(text: string): Dict | undefined {
  if (text.startsWith('{')) {
    try {
      return parseJson(text) as Dict;
    } catch (error) {
      if (!(error instanceof JsonError)) throw error;
      const literal = parseLiteral(text);
      return isDict(literal) ? literal : undefined;
    }
  }
  const fields = text.trim().match(/(?:\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^, ])+/gs) ?? [];
  const pairs = fields.map((field) =>
    /^([^=]*)=(.*)$/s.exec(field.replace(/(?<!\\)(["'])(.*?)(?<!\\)\1/gs, '$2').replace(/\\(.)/gs, '$1')),
  );
  return pairs.length > 0 && pairs.every((pair) => pair !== null) ? new Map(pairs.map(([, key, value]) => [key!, value!])) : undefined;
}

function toFloat(value: Value): number | undefined {
  if (typeof value === 'string') return parseFloatText(value);
  return typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean' ? Number(value) : undefined;
}

function toInteger(value: Value): bigint | undefined {
  const whole = typeof value === 'string' ? parseInteger(value) : typeof value === 'bigint' ? value : undefined;
  const float = whole === undefined ? toFloat(value) : undefined;
  return Number.isInteger(float) ? BigInt(float!) : whole;
}

const CONVERSIONS: Record<ArgumentType, (value: Value) => Value | undefined> = {
  str: (value) => (value instanceof Uint8Array ? Buffer.from(value).toString() : str(value)),
  int: toInteger,
  float: toFloat,
  bool: toBoolean,
  list: (value) => (Array.isArray(value) ? value : typeof value === 'object' ? undefined : str(value).split(',')),
  dict: (value) => (isDict(value) ? value : typeof value === 'string' ? toDict(value) : undefined),
};

/** Converts as Ansible converts a module's argument: `'a,b'` is a list, `'yes'` is true, `'a=1'` is a dict. */
export function coerce(value: Value, type: ArgumentType): Value {
  const converted = CONVERSIONS[type](value);
  if (converted !== undefined) return converted;
  if (type === 'bool' && typeof value !== 'object')
    throw new TsibleError(`The value ${repr(value)} is not a valid boolean. Valid booleans include: yes, no, true, false, on, off, 1, 0`);
  const subject = typeof value === 'object' ? `<class '${typeName(value)}'>` : `"${repr(value)}"`;
  throw new TsibleError(`${subject} cannot be converted to ${type === 'int' ? 'an' : 'a'} ${type}`);
}
