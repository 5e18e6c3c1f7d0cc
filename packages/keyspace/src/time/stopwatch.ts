import { builtinModule } from '@russet/bytes/internals';
import { unfaked } from './timers';

export * from './timers';

// Held here because the global is a getter in Node, and because fake timers replace it.
const source =
  builtinModule<{ performance: Performance }>('node:perf_hooks')?.performance ??
  unfaked(globalThis, 'performance');

/** Milliseconds of real time, for durations and time slices. */
export function stopwatch(): number {
  return source.now();
}
