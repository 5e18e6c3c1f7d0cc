import { setFlagsFromString } from 'node:v8';
import { Client, type Core, realTimers, setStopwatch } from '@russet/keyspace/host';

const WORTH_A_COLLECTION = 8 * 1024 * 1024;
/** V8 starts to collect when the memory outside its heap has grown by 64 MB. */
const STARTS_A_COLLECTION = 70 * 1024 * 1024;
const PATIENCE_MS = 500;
/** A collection that was under way already keeps what it had marked. */
const MAX_COLLECTIONS = 2;
/** With more, V8's own choice of growth is large enough, and a fixed share would let much garbage pile up. */
const FEW_OBJECT_BYTES = 16 * 1024 * 1024;
const GROWTH_PERCENT = 400;

/**
 * A dropped page returns to the system only when V8 collects its ArrayBuffer, and a server that allocates
 * almost nothing may never collect. A collection takes time in proportion to the data's objects, so it must
 * give back at least as much as they take. Another is asked for only if the garbage is still there.
 */
export function collectDroppedPages(core: Core): void {
  const { heap } = core.context;
  /** Garbage, and buffers such as the sockets'. */
  const strayBytes = () => process.memoryUsage().arrayBuffers - heap.arrayBytes;
  let goal = 0;
  let triesLeft = 0;
  let isWaiting = false;
  const check = () => {
    isWaiting = triesLeft-- > 0 && strayBytes() > goal;
    if (!isWaiting) return;
    provokeCollection();
    realTimers.afterUnref(PATIENCE_MS, check);
  };
  core.hooks.memoryReleased.listen(() => {
    if (heap.droppedBytes < Math.max(WORTH_A_COLLECTION, heap.objectBytes)) return;
    const reach = strayBytes() - heap.droppedBytes + WORTH_A_COLLECTION / 2;
    heap.droppedBytes = 0;
    goal = isWaiting ? Math.min(goal, reach) : reach;
    triesLeft = MAX_COLLECTIONS;
    if (!isWaiting) check();
  });
}

/**
 * V8 counts new arrays as growth of its own heap, and lets a small heap that makes little garbage grow by only a few
 * megabytes. Large values would so cost a full collection for every 20 MB. This leaves it to the limit of 64 MB.
 */
export function spaceCollections(core: Core): void {
  let percent = 0;
  const adjust = () => {
    const wanted = core.context.heap.objectBytes < FEW_OBJECT_BYTES ? GROWTH_PERCENT : 0;
    if (wanted !== percent) setFlagsFromString(`--heap-growing-percent=${wanted}`);
    percent = wanted;
  };
  core.hooks.memoryReleased.listen(adjust);
  adjust();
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

/** `performance.now()` checks its receiver, twice for each command, which is 4% of a cheap one. */
export function timeByHrtime(): void {
  const { hrtime } = process;
  setStopwatch(() => {
    const time = hrtime();
    return time[0] * 1e3 + time[1] / 1e6;
  });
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
