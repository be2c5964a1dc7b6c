// V8's log and pow are often a last digit away from the C library's, and that digit is printed. These work in fixed point
// with digits to spare, and round once.

const BITS = 160n;
const ONE = 1n << BITS;

const toFloat = (fixed: bigint) => Number(fixed) / Number(ONE);
const toFixed = (float: number) => BigInt(Math.round(float * Number(ONE)));

function seriesLog(mantissa: bigint): bigint {
  const ratio = ((mantissa - ONE) * ONE) / (mantissa + ONE);
  let sum = 0n;
  for (let power = ratio, odd = 1n; power !== 0n; power = (power * ratio * ratio) / ONE / ONE, odd += 2n) sum += power / odd;
  return 2n * sum;
}

const LOG_OF_TWO = seriesLog(2n * ONE);

function fixedLog(number: number): bigint {
  const exponent = Math.min(Math.floor(Math.log2(number)), 1023);
  return seriesLog(toFixed(number / 2 ** exponent)) + BigInt(exponent) * LOG_OF_TWO;
}

export function logarithm(number: number, base: 'e' | 10 = 'e'): number {
  if (!(number > 0 && number < Infinity)) return Math.log(number);
  return toFloat(base === 'e' ? fixedLog(number) : (fixedLog(number) * ONE) / fixedLog(base));
}

export function power(base: number, exponent: number): number {
  const rough = base ** exponent;
  if (!(Math.abs(rough) > 1e-300 && Math.abs(rough) < 1e300) || Math.abs(rough) === 1) return rough;
  if (Number.isInteger(base) && Number.isInteger(exponent) && exponent > 0) return Number(BigInt(base) ** BigInt(exponent));
  const log = (fixedLog(Math.abs(base)) * toFixed(exponent)) / ONE;
  const doublings = log / LOG_OF_TWO;
  const rest = log % LOG_OF_TWO;
  let sum = 0n;
  for (let term = ONE, count = 1n; term !== 0n; term = (term * rest) / ONE / count++) sum += term;
  return Math.sign(rough) * toFloat(sum) * 2 ** Number(doublings);
}
