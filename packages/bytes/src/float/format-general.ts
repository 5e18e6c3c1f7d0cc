import { writeLatin1 } from '../int64';
import { formatDouble, writeOrdinaryInFull } from './format-double';

/** C's `%.{precision}g`: so many significant digits, less any trailing zeros. */
export function formatGeneral(value: number, precision: number): string {
  if (value === 0 || !Number.isFinite(value)) return formatDouble(value);
  const [mantissa, signedPower] = roundToDigits(Math.abs(value), precision).split('e');
  const digits = mantissa.replace('.', '').replace(/0+$/, '');
  return (value < 0 ? '-' : '') + layOutGeneral(digits, Number(signedPower), precision);
}

/** `%g` of significant digits whose first stands for a power of ten. */
export function layOutGeneral(digits: string, power: number, precision: number): string {
  if (power < -4 || power >= precision)
    return `${withPoint(digits, 1)}e${power < 0 ? '-' : '+'}${String(Math.abs(power)).padStart(2, '0')}`;
  return power < 0 ? withPoint('0'.repeat(-power) + digits, 1) : withPoint(digits, power + 1);
}

/** Writes `%.17g`, and returns the offset after it. */
export function writeSeventeenDigits(target: Uint8Array, at: number, value: number): number {
  const end = writeOrdinaryInFull(target, at, value);
  return end >= 0 ? end : writeLatin1(target, at, formatGeneral(value, 17));
}

/** C rounds an exact tie to even, and JavaScript rounds it up. */
function roundToDigits(size: number, precision: number): string {
  const rounded = size.toExponential(precision - 1);
  if (!size.toExponential(precision).includes('5e')) return rounded;
  const tie = /^(.*[02468])\.?50*(e.*)$/.exec(size.toExponential(100));
  return tie?.[1].replace('.', '').length === precision ? tie[1] + tie[2] : rounded;
}

function withPoint(digits: string, whole: number): string {
  return digits.length > whole
    ? `${digits.slice(0, whole)}.${digits.slice(whole)}`
    : digits.padEnd(whole, '0');
}
