import { builtinModule } from '@russet/bytes/internals';
import { unfaked } from './timers';

// Held here because the global is a getter in Node, and because fake timers replace it.
const source =
  builtinModule<{ performance: Performance }>('node:perf_hooks')?.performance ??
  unfaked(globalThis, 'performance');
// Some also put a `now` on the real one, in front of its class's. In Bun, the class has none.
const inherited = Object.getPrototypeOf(source);
const methods: Performance = 'now' in inherited ? inherited : source;

let read = (): number => methods.now.call(source);

/** For a program that owns its process, before anything is timed. */
export function setStopwatch(quicker: () => number): void {
  read = quicker;
}

/** Milliseconds of real time, for durations and time slices. */
export function stopwatch(): number {
  return read();
}
