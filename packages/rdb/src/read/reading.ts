import { INCOMPLETE, type Input } from './input';

/** A read that yields whenever it has used the bytes at hand, and carries on once more have come. */
export type Reading<Result = void> = Generator<void, Result, void>;

/** Takes back a step that was cut off. */
export function rewind(input: Input, at: number, error: unknown): void {
  if (error !== INCOMPLETE) throw error;
  input.at = at;
}

/** Takes as many of `count` steps as the bytes at hand allow, and returns how many. `input` is left after them. */
export function stepsAtHand(input: Input, count: number, step: () => void): number {
  let taken = 0;
  let { at } = input;
  try {
    for (; taken < count; taken++, at = input.at) step();
  } catch (error) {
    rewind(input, at, error);
  }
  return taken;
}

/** Takes a step that may be cut off and tried again, so it must read before it changes anything. */
export function* patiently<Result>(input: Input, step: () => Result): Reading<Result> {
  for (;;) {
    const { at } = input;
    try {
      return step();
    } catch (error) {
      rewind(input, at, error);
    }
    yield;
  }
}

/** Throws `INCOMPLETE` where the reading would wait. */
export function atOnce<Result>(reading: Reading<Result>): Result {
  const { done, value } = reading.next();
  if (!done) throw INCOMPLETE;
  return value;
}
