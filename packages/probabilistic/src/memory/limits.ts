import { CorruptDataError } from '@russet/bytes/internals';

/** The bits, slots or counters of one structure take less than this. */
export const MAX_BYTES = 2 ** 31;
/** That a filter is made with. It may grow beyond. */
export const MAX_CAPACITY = 2 ** 30;
export const MAX_EXPANSION = 32768;
/** Each row costs a hash for every item. */
export const MAX_DEPTH = 65535;
export const MAX_COUNTER = 0xffffffff;

/** A structure cannot be so large, or can take no more. Nothing has changed. */
export class LimitError extends RangeError {
  override name = 'LimitError';
}

export function requireSize(bytes: number): void {
  if (!(bytes < MAX_BYTES)) throw new LimitError('a filter or sketch must be smaller than 2 GB');
}

export function isWithin(value: unknown, min: number, max: number): value is number {
  return Number.isInteger(value) && (value as number) >= min && (value as number) <= max;
}

export function requireWithin(name: string, value: number, min: number, max: number): number {
  if (isWithin(value, min, max)) return value;
  throw new LimitError(`${name} must be a whole number from ${min} to ${max}, not ${String(value)}`);
}

/** Between 0 and 1, and neither. */
export function isProbability(value: unknown): value is number {
  return typeof value === 'number' && value > 0 && value < 1;
}

export function requireProbability(name: string, value: number): number {
  if (isProbability(value)) return value;
  throw new LimitError(`${name} must be between 0 and 1, not ${String(value)}`);
}

/** For bytes from outside. */
export function requireValid(holds: boolean, fault: string): asserts holds {
  if (!holds) throw new CorruptDataError(fault);
}
