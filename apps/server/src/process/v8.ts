import { setFlagsFromString } from 'node:v8';
import type { Core } from '@russet/keyspace/host';
import { nodeHeap } from '@russet/keyspace/node';

const WORTH_A_COLLECTION = 8 * 1024 * 1024;

/**
 * A dropped page returns to the system only when V8 collects its ArrayBuffer, and a server that allocates
 * almost nothing may never collect. A collection takes time in proportion to the data's objects, so it must
 * give back at least as much as they take.
 */
export function collectDroppedPages(core: Core): void {
  const { heap } = core.context;
  core.hooks.memoryReleased.listen(() => {
    if (heap.droppedBytes < Math.max(WORTH_A_COLLECTION, heap.objectBytes)) return;
    heap.droppedBytes = 0;
    nodeHeap.collect();
  });
}

/**
 * A command passes through many small functions, more than V8 inlines by default, and scripts spread their time over
 * many functions of the Lua VM, of which it optimises only the hottest. Each flag saves a few percent.
 */
export function tuneCompiler(): void {
  setFlagsFromString('--max-inlined-bytecode-size-small=80');
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=2000');
  setFlagsFromString('--wasm-tiering-budget=100000');
}
