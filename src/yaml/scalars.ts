import { TsibleError } from '../errors/errors.ts';
import { DateTime } from '../values/dates.ts';
import type { Value } from '../values/value.ts';

export type ScalarType = 'null' | 'bool' | 'int' | 'float' | 'timestamp' | 'merge' | 'value' | 'str';

const spellings = (words: string[]) => words.flatMap((word) => [word, word.toUpperCase(), word[0]!.toUpperCase() + word.slice(1)]);

/** YAML 1.1 as Ansible reads it: `y`, `n`, `1e3` and `089` are text. */
const WORDS = new Map<string, ScalarType>([
  ...['', '~', ...spellings(['null'])].map((word) => [word, 'null'] as const),
  ...spellings(['yes', 'no', 'true', 'false', 'on', 'off']).map((word) => [word, 'bool'] as const),
  ['<<', 'merge'],
  ['=', 'value'],
]);
const INT = /^[-+]?(?:0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*)$/;
const FLOAT =
  /^(?:(?:[-+]?\d[\d_]*\.|\.\d)[\d_]*(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const DATE = /^(\d{4})-(\d\d)-(\d\d)$/;
const DATE_TIME = /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|([-+])(\d\d?)(?::(\d\d))?))?$/;

/** What an unquoted scalar stands for. */
export function implicitType(text: string): ScalarType {
  const word = text.length <= 5 && WORDS.get(text);
  if (word) return word;
  if (text.charCodeAt(0) > 0x39) return 'str';
  if (INT.test(text)) return 'int';
  if (FLOAT.test(text)) return 'float';
  return DATE.test(text) || DATE_TIME.test(text) ? 'timestamp' : 'str';
}

function splitSign(text: string): [negative: boolean, digits: string] {
  return [text.startsWith('-'), text.replace(/^[-+]|_/g, '').toLowerCase()];
}

function readInt(text: string): bigint | undefined {
  const [negative, digits] = splitSign(text);
  if (!/^(?:0b[01]+|0x[\da-f]+|0o[0-7]+|0[0-7]*|[1-9]\d*(?::\d+)*)$/.test(digits)) return undefined;
  const size = /^0\d/.test(digits) ? BigInt(`0o${digits}`) : digits.split(':').reduce((sum, part) => sum * 60n + BigInt(part), 0n);
  return negative ? -size : size;
}

function readFloat(text: string): number | undefined {
  const [negative, digits] = splitSign(text);
  if (digits === '.nan') return NaN;
  const size = digits === '.inf' ? Infinity : digits.split(':').reduce((sum, part) => sum * 60 + Number(part || NaN), 0);
  if (Number.isNaN(size)) return undefined;
  return negative ? -size : size;
}

function readTimestamp(text: string): DateTime | undefined {
  const date = DATE.exec(text);
  if (date) return DateTime.of(date.slice(1).map(Number));
  const match = DATE_TIME.exec(text);
  if (!match) return undefined;
  const [fraction = '', zone, sign, hours = 0, minutes = 0] = match.slice(7);
  const offset = Number(hours) * 3600 + Number(minutes) * 60;
  const fields = [...match.slice(1, 7), fraction.slice(0, 6).padEnd(6, '0')].map(Number);
  return DateTime.of(fields, zone === undefined ? undefined : sign === '-' ? 0 - offset : offset);
}

const READERS = new Map<string, (text: string) => Value | undefined>([
  ['null', () => null],
  ['bool', (text) => (WORDS.get(text.toLowerCase()) === 'bool' ? /^(?:yes|true|on)$/i.test(text) : undefined)],
  ['int', readInt],
  ['float', readFloat],
  ['timestamp', readTimestamp],
  ['binary', (text) => new Uint8Array(Buffer.from(text, 'base64'))],
]);

/** A scalar of any type but text. */
export function readScalar(type: string, text: string): Value {
  const read = READERS.get(type);
  if (type === 'merge' || type === 'value') throw new TsibleError(`A lone '${text}' must be quoted.`);
  if (!read) throw new TsibleError(`Could not determine a constructor for the tag '${type}'.`);
  const value = read(text);
  if (value === undefined) throw new TsibleError(`The value is not a valid ${type}.`);
  return value;
}
