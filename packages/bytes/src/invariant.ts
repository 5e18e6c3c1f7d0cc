/** Thrown when bytes from outside do not have the layout that they claim. */
export class CorruptDataError extends Error {
  override name = 'CorruptDataError';
}

/** For each structure's `check()`: a failure is a fault in Russet, not in the input. */
export function invariant(holds: unknown, description: string): asserts holds {
  if (!holds) throw new Error(`Broken invariant: ${description}`);
}
