import type { JsHeap } from '../runtime/object-limit';

const MEGABYTE = 1024 * 1024;
/** Unless flags say otherwise, V8's young generation is at most this much, and a tenth of its heap. */
const MAX_YOUNG_BYTES = 192 * MEGABYTE;

// Loading these takes milliseconds, which a small engine need not spend.
const v8 = () => process.getBuiltinModule('node:v8');
const vm = () => process.getBuiltinModule('node:vm');
const threads = () => process.getBuiltinModule('node:worker_threads');

let limit: number | undefined;
let collect: (() => void) | undefined;

/** Lasting objects must fit the old generation, but V8 tells only the limit of both together. */
function oldGenerationLimit(): number {
  const both = v8().getHeapStatistics().heap_size_limit;
  const flags = `${process.env.NODE_OPTIONS} ${process.execArgv.join(' ')}`;
  const flagged = (name: RegExp) => Number([...flags.matchAll(name)].at(-1)?.[1] ?? 0) * MEGABYTE;
  const stated =
    flagged(/--max[-_]old[-_]space[-_]size=(\d+)/g) ||
    (threads().resourceLimits.maxOldGenerationSizeMb ?? 0) * MEGABYTE;
  if (stated > 0 && stated < both) return stated;
  return (
    both - (3 * flagged(/--max[-_]semi[-_]space[-_]size=(\d+)/g) || Math.min(both / 10, MAX_YOUNG_BYTES))
  );
}

/** The flag is set only while one context is made, so that the application's own contexts get no `gc`. */
function findCollector(): () => void {
  v8().setFlagsFromString('--expose-gc');
  const gc = vm().runInNewContext('gc') as () => void;
  v8().setFlagsFromString('--no-expose-gc');
  return gc;
}

export const nodeHeap: JsHeap = {
  limit() {
    limit ??= oldGenerationLimit();
    return limit;
  },
  used: () => v8().getHeapStatistics().used_heap_size,
  collect() {
    collect ??= globalThis.gc ?? findCollector();
    collect();
  },
  describeShortage: () =>
    `Node's heap of ${Math.round(nodeHeap.limit() / MEGABYTE)} MB is too small; raise it with NODE_OPTIONS=--max-old-space-size=<MB>`,
};
