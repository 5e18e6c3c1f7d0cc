import { Kind, roundTo } from '../tree/kinds';

/** Up to this power, ten is exact in a double. */
const MAX_EXACT_POWER = 22;

/** A float as Redis's JSON prints it: with a point or an exponent, and in a packed array no more digits than its kind needs. */
export function floatText(value: number, packedAs: Kind): string {
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const isSingle = packedAs === Kind.F32;
  const isHalf = packedAs === Kind.F16 || packedAs === Kind.BF16;
  if (isSingle || (isHalf && !Number.isInteger(value)))
    value = Math.sign(value) * shortest(Math.abs(value), packedAs);
  const size = Math.abs(value);
  const isPlain = isSingle ? size >= 1e-6 && size < 1e13 : size >= 1e-5 && size < 1e16;
  if (!isPlain) return value.toExponential().replace('+', '');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** The decimal of the fewest digits that rounds to `size`. */
function shortest(size: number, kind: Kind): number {
  const exponent = Math.floor(Math.log10(size));
  let scale = Number(`1e${Math.abs(exponent)}`);
  for (let digits = 1; digits <= 9; digits++) {
    const places = digits - 1 - exponent;
    let decimal: number;
    if (Math.max(Math.abs(exponent), places) > MAX_EXACT_POWER) {
      decimal = Number(size.toPrecision(digits));
    } else {
      const scaled = places < 0 ? size / scale : size * scale;
      const nearest = Math.round(scaled);
      const whole = kind === Kind.F32 && nearest - scaled === 0.5 ? nearest - (nearest % 2) : nearest;
      decimal = places < 0 ? whole * scale : whole / scale;
      scale = places < 0 ? scale / 10 : scale * 10;
    }
    if (roundTo(kind, decimal) === size) return decimal;
  }
  return size;
}
