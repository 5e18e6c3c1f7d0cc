// The package's main entry, as workerd gets it.

import { createEngine as createPortableEngine } from './embed/engine';
import { stopwatch } from './time/stopwatch';
import { realTimers } from './time/timers';

export * from './index';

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
