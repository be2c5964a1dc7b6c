import { TsibleError } from '../errors/errors.ts';
import { numeric } from './compare.ts';
import { percentFormat } from './format.ts';
import { repeatText, within } from './limits.ts';
import { typeName, wrongType } from './text.ts';
import { Opaque, Tuple, tuple, type Value } from './value.ts';

export type Operator = '+' | '-' | '*' | '/' | '//' | '%' | '**';

export function bitLength(value: bigint): number {
  return value === 0n ? 0 : (value < 0n ? -value : value).toString(2).length;
}

function floatRemainder(a: number, b: number): number {
  const remainder = a % b;
  if (remainder === 0) return b < 0 ? -0 : 0;
  return remainder < 0 === b < 0 ? remainder : remainder + b;
}

function floatPower(a: number, b: number): number {
  if (a === 0 && b < 0) throw new TsibleError('zero to a negative power');
  if (a < 0 && !Number.isInteger(b)) throw new TsibleError('complex numbers are not supported');
  // V8's pow is a last digit off for some negative powers of ten.
  const result = a === 10 && Number.isSafeInteger(b) ? Number(`1e${b}`) : a ** b;
  if (!Number.isFinite(result) && Number.isFinite(a) && Number.isFinite(b)) throw new TsibleError('Numerical result out of range');
  return result;
}

function onFloats(operator: Operator, a: number, b: number): number {
  switch (operator) {
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    case '/':
      return a / b;
    case '//':
      return Math.round((a - floatRemainder(a, b)) / b);
    case '%':
      return floatRemainder(a, b);
    default:
      return floatPower(a, b);
  }
}

const LARGE = 2n ** 64n;

function toFloat(value: bigint | number): number {
  const float = Number(value);
  return typeof value === 'number' || Number.isFinite(float) ? float : wrongType('int too large to convert to float');
}

/** Rounded once, even where the operands have more digits than a float. */
function divide(a: bigint, b: bigint): number {
  if (Number.isSafeInteger(Number(a)) && Number.isSafeInteger(Number(b))) return Number(a) / Number(b);
  const shift = Math.max(0, 64 + bitLength(b) - bitLength(a));
  const scaled = a << BigInt(shift);
  const quotient = 2n * (scaled / b) + (scaled % b === 0n ? 0n : a < 0n === b < 0n ? 1n : -1n);
  return toFloat(quotient) * 2 ** -(shift + 1);
}

function onIntegers(operator: Operator, a: bigint, b: bigint): bigint | number {
  switch (operator) {
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      if (a > LARGE || a < -LARGE) within('bits in an integer', bitLength(a) + bitLength(b));
      return a * b;
    case '/':
      return divide(a, b);
    case '//':
      return (a - (((a % b) + b) % b)) / b;
    case '%':
      return ((a % b) + b) % b;
    default:
      if (b < 0n) return floatPower(Number(a), Number(b));
      within('bits in an integer', (bitLength(a) - 1) * Number(b));
      return a ** b;
  }
}

const FEW_ARGUMENTS = 1000;

function joined(a: Value, b: Value): Value | undefined {
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.concat([a, b]);
  if (!Array.isArray(a) || !Array.isArray(b) || a instanceof Tuple !== b instanceof Tuple) return undefined;
  within('items in a list', a.length + b.length);
  // Unlike `concat`, `toSpliced` copies memory even where a list has a hidden field.
  const items = b.length <= FEW_ARGUMENTS ? a.toSpliced(a.length, 0, ...b) : [...a, ...b];
  return a instanceof Tuple ? tuple(items) : items;
}

function repeated(sequence: Value, times: Value): Value | undefined {
  if (typeof times !== 'bigint' && typeof times !== 'boolean') return undefined;
  if (typeof sequence === 'string') return repeatText(sequence, Number(times));
  if (!Array.isArray(sequence)) return undefined;
  const length = within('items in a list', sequence.length * Number(times));
  const items = Array.from({ length }, (_, index) => sequence[index % sequence.length]!);
  return sequence instanceof Tuple ? tuple(items) : items;
}

export function concatenate(a: string, b: string): string {
  within('characters of text', a.length + b.length);
  return a + b;
}

function onOthers(operator: Operator, a: Value, b: Value): Value | undefined {
  if (operator === '%' && typeof a === 'string') return percentFormat(a, b);
  if (a instanceof Opaque || b instanceof Opaque) {
    const forward = a instanceof Opaque ? a.operate?.(operator, b, false) : undefined;
    return forward ?? (b instanceof Opaque ? b.operate?.(operator, a, true) : undefined);
  }
  if (operator === '+') return typeof a === 'string' && typeof b === 'string' ? concatenate(a, b) : joined(a, b);
  return operator === '*' ? (repeated(a, b) ?? repeated(b, a)) : undefined;
}

/** Python's binary arithmetic, on numbers, text, lists and dates. */
export function operate(operator: Operator, a: Value, b: Value): Value {
  const x = numeric(a);
  const y = numeric(b);
  if (x !== undefined && y !== undefined) {
    if ((y === 0n || y === 0) && (operator === '/' || operator === '//' || operator === '%')) throw new TsibleError('division by zero');
    return typeof x === 'bigint' && typeof y === 'bigint' ? onIntegers(operator, x, y) : onFloats(operator, toFloat(x), toFloat(y));
  }
  const result = onOthers(operator, a, b);
  if (result !== undefined) return result;
  const [left, right] = [typeName(a), typeName(b)];
  if (operator === '+' && (typeof a === 'string' || Array.isArray(a))) {
    wrongType(`can only concatenate ${left} (not "${right}") to ${left}`, b);
  }
  return wrongType(`unsupported operand type(s) for ${operator}: '${left}' and '${right}'`, a, b);
}

/** Python's unary `-` and `+`. */
export function applySign(sign: '-' | '+', value: Value): Value {
  const number = numeric(value);
  if (number !== undefined) return sign === '-' ? -number : number;
  const scaled = value instanceof Opaque ? value.operate?.('*', sign === '-' ? -1n : 1n, false) : undefined;
  return scaled ?? wrongType(`bad operand type for unary ${sign}: '${typeName(value)}'`, value);
}
