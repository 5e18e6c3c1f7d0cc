import { InvalidArgumentError } from 'commander';

/** A parser for a flag that takes a whole number. */
export function integerIn(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (/^-?\d+$/.test(text) && value >= min && value <= max) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `${min} or more` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`It must be a whole number, ${range}.`);
  };
}

const LONGEST_TIMER_SECONDS = 2_000_000;

/** Reads seconds, and gives milliseconds. */
export function duration(text: string): number {
  const seconds = Number(text);
  if (text !== '' && seconds >= 0 && seconds <= LONGEST_TIMER_SECONDS) return Math.ceil(seconds * 1000);
  throw new InvalidArgumentError(`It must be a number of seconds from 0 to ${LONGEST_TIMER_SECONDS}.`);
}
