// JavaScript rounds an exact tie away from zero and Python to the even digit, so digits come from exact fractions.
import { within } from './limits.ts';

function divideToEven(numerator: bigint, denominator: bigint): bigint {
  const quotient = numerator / denominator;
  const twice = (numerator % denominator) * 2n;
  return twice > denominator || (twice === denominator && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** The size of a finite number times ten to the power `digits`, as the nearest integer. */
function scaled(value: number | bigint, digits: number): bigint {
  let denominator = 1n;
  let size = value < 0 ? -value : value;
  for (; typeof size === 'number' && !Number.isInteger(size); size *= 2) denominator *= 2n;
  const power = 10n ** BigInt(within('bits in an integer', Math.abs(digits) * 4) / 4);
  return digits < 0 ? divideToEven(BigInt(size), denominator * power) : divideToEven(BigInt(size) * power, denominator);
}

/** Python's `round(value, digits)`. */
export function roundNumber(value: number | bigint, digits: number): number | bigint {
  if (typeof value === 'bigint') return digits >= 0 ? value : scaled(value, digits) * 10n ** BigInt(-digits) * (value < 0n ? -1n : 1n);
  return Number.isFinite(value) ? Math.sign(value) * Number(`${scaled(value, digits)}e${-digits}`) : value;
}

/** `%f`, without the sign. */
export function fixedDigits(value: number, precision: number): string {
  const digits = scaled(value, precision)
    .toString()
    .padStart(precision + 1, '0');
  return precision === 0 ? digits : `${digits.slice(0, -precision)}.${digits.slice(-precision)}`;
}

/** `%e`, without the sign. */
export function exponentDigits(value: number, precision: number): { mantissa: string; exponent: number } {
  // oxlint-disable-next-line number-arg-out-of-range -- up to 100 digits are allowed
  let exponent = Number(value.toExponential(30).split('e')[1]);
  let digits = scaled(value, precision - exponent)
    .toString()
    .padEnd(precision + 1, '0');
  if (digits.length > precision + 1) [digits, exponent] = [digits.slice(0, -1), exponent + 1];
  return { mantissa: precision === 0 ? digits : `${digits[0]}.${digits.slice(1)}`, exponent };
}
