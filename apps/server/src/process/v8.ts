import { setFlagsFromString } from 'node:v8';
import { type Cancel, Client, type Core, realTimers } from '@russet/keyspace/host';

const WORTH_A_COLLECTION = 8 * 1024 * 1024;
/** V8 starts to collect when the memory outside its heap has grown by 64 MB. */
const STARTS_A_COLLECTION = 70 * 1024 * 1024;
const SECOND_COLLECTION_MS = 500;

/**
 * A dropped page returns to the system only when V8 collects its ArrayBuffer, and a server that allocates
 * almost nothing may never collect. A collection takes time in proportion to the data's objects, so it must
 * give back at least as much as they take.
 */
export function collectDroppedPages(core: Core): void {
  const { heap } = core.context;
  let cancelSecond: Cancel | undefined;
  core.hooks.memoryReleased.listen(() => {
    if (heap.droppedBytes < Math.max(WORTH_A_COLLECTION, heap.objectBytes)) return;
    heap.droppedBytes = 0;
    provokeCollection();
    // A collection that was under way already keeps what it had marked.
    cancelSecond?.();
    cancelSecond = realTimers.afterUnref(SECOND_COLLECTION_MS, provokeCollection);
  });
}

/**
 * A forced collection would stall clients, and discard the code compiled for each class that has no instance just then.
 * The ordinary kind does neither. The buffer is never written, so it takes no resident memory.
 */
function provokeCollection(): void {
  try {
    new ArrayBuffer(STARTS_A_COLLECTION);
  } catch {
    // V8 collects before it refuses.
  }
}

/**
 * A command passes through many small functions, more than V8 inlines by default, and scripts spread their time over
 * many functions of the Lua VM, of which it optimises only the hottest. Each flag saves a few percent.
 */
export function tuneCompiler(core: Core): void {
  setFlagsFromString('--max-inlined-bytecode-size-small=80');
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=2000');
  setFlagsFromString('--wasm-tiering-budget=100000');
  const client = new Client(core, 'script');
  for (const object of [core, client, client.reply, client.db, client.db.table]) expectChanges(object);
}

/**
 * V8 takes a field that has not yet changed in any object of a class for a constant. The first FLUSHALL, SELECT or
 * script would so discard the compiled code of every command.
 */
function expectChanges(object: object): void {
  for (const [name, value] of Object.entries(object)) {
    Reflect.set(object, name, typeof value === 'number' ? Number(!value) : null);
    Reflect.set(object, name, value);
  }
}
