// Held here because the global is a getter in Node, and because fake timers in users' tests replace it.
const source = performance;

/** Milliseconds of real time, for durations and time slices. */
export function stopwatch(): number {
  return source.now();
}
