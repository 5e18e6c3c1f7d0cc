/** Thrown when bytes from outside do not have the layout that they claim. */
export class CorruptDataError extends Error {
  override name = 'CorruptDataError';
}

/** For the friendly methods, whose primitives would go astray on a fraction or NaN. Infinity passes. */
export function requireWhole(value: number, name: string, min = Number.NEGATIVE_INFINITY): number {
  if (typeof value === 'number' && Math.trunc(value) === value && value >= min) return value;
  throw new RangeError(
    `${name} must be a whole number${Number.isFinite(min) ? ` from ${min}` : ''}, not ${String(value)}`,
  );
}

/** For each structure's `check()`: a failure is a fault in Russet, not in the input. */
export function invariant(holds: unknown, description: string): asserts holds {
  if (!holds) throw new Error(`Broken invariant: ${description}`);
}
