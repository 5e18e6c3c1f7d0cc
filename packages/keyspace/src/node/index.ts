// What a host in Node builds on, beside `../host`.

import {
  checkEngineOptions,
  createEngine as createPortableEngine,
  type Engine,
  type EngineOptions,
} from '../embed/engine';
import { keepWithinJsHeap } from '../features/memory/eviction';
import type { EngineSettings } from '../typing/settings.generated';
import { nodeHeap } from './heap';

export { nodeHeap };

/** A Redis in this process. It evicts or refuses before its data fills Node's heap. */
export function createEngine<Text extends string = never>(
  options: EngineOptions<EngineSettings, Text> = {},
): Engine {
  checkEngineOptions(options);
  const { rdb, ...others } = options;
  const engine = createPortableEngine(others);
  keepWithinJsHeap(engine.core, nodeHeap);
  if (rdb !== undefined) engine.restore(rdb);
  return engine;
}
