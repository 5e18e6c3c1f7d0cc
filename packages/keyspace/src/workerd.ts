// The package's main entry, as workerd gets it.

import { createEngine as createPortableEngine } from './embed/engine';
import { stopwatch } from './time/stopwatch';
import { realTimers } from './time/timers';

export * from './index';

// Outside a request workerd refuses a timer, and housekeeping must not fail a command for that.
for (const method of ['after', 'afterUnref'] as const) {
  const start = realTimers[method];
  realTimers[method] = (milliseconds, task) => {
    try {
      return start(milliseconds, task);
    } catch {
      return () => {};
    }
  };
}

/** A timer ends with the request that set it, so commands keep the housekeeping going. */
export const createEngine: typeof createPortableEngine = (options) => {
  const engine = createPortableEngine(options);
  const { background, hooks } = engine.core;
  let lastTick = stopwatch();
  hooks.commandExecuted.listen(() => {
    if (stopwatch() - lastTick < background.tickMs) return;
    lastTick = stopwatch();
    realTimers.microtask(() => engine.core.isClosed || background.tick());
  });
  return engine;
};
