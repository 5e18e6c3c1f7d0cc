import { addInt64, INT64_MAX, INT64_MIN, type Int64, narrow } from '@russet/bytes/internals';
import { refuse } from './errors';
import { Kind, roundTo } from './tree/kinds';
import type { Node } from './tree/node';

export type Arithmetic = 'add' | 'multiply' | 'power';

export interface JsonNumber {
  readonly value: Int64;
  readonly isFloat: boolean;
}

/** Two signed 64-bit integers give an integer; anything else, a float, which unless `isExact` is rounded as its array is. */
export function calculate(operation: Arithmetic, target: Node, operand: Node, isExact: boolean): JsonNumber {
  const a = target.number;
  const b = operand.number;
  if (target.type === 'integer' && operand.type === 'integer' && a < 2 ** 63 && b < 2 ** 63) {
    return { value: onIntegers(operation, a, b) ?? refuse('ERR numeric overflow'), isFloat: false };
  }
  const x = Number(a);
  const y = Number(b);
  const exact = operation === 'add' ? x + y : operation === 'multiply' ? x * y : x ** y;
  if (!Number.isFinite(exact)) refuse('ERR result is not a number');
  // An array of floats keeps its precision for as long as the result is within its range.
  const rounded = !isExact && target.parentKind >= Kind.F16 ? roundTo(target.parentKind, exact) : exact;
  return { value: Number.isFinite(rounded) ? rounded : exact, isFloat: true };
}

function onIntegers(operation: Arithmetic, a: Int64, b: Int64): Int64 | undefined {
  if (operation === 'add') return addInt64(a, b);
  if (operation === 'power' && (b < 0 || b >= 2 ** 32 || (b > 63 && (a > 1 || a < -1)))) return undefined;
  const result =
    operation === 'multiply' ? BigInt(a) * BigInt(b) : BigInt(a) ** BigInt(b > 63 ? 64 + (Number(b) % 2) : b);
  return result < INT64_MIN || result > INT64_MAX ? undefined : narrow(result);
}
