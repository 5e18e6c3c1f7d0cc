import { clearScratch, Heap, Random, type Ref, requireWhole } from '@russet/bytes/internals';
import type { BytesImage } from './bytes-image';
import type { LargeValue } from './cell';
import type { ChainTree } from './dict/chain-tree';
import type { ReadonlyCell } from './views';

/** Where values change encoding: Redis's settings of the same names. */
export interface Limits {
  hashMaxListpackEntries: number;
  hashMaxListpackValue: number;
  setMaxIntsetEntries: number;
  setMaxListpackEntries: number;
  setMaxListpackValue: number;
  zsetMaxListpackEntries: number;
  zsetMaxListpackValue: number;
  listMaxListpackSize: number;
  listCompressDepth: number;
  /** Elements this long get a plain quicklist node whatever the node size; 0 leaves it to the node size. */
  listPlainThreshold: number;
  streamNodeMaxBytes: number;
  streamNodeMaxEntries: number;
  streamIdmpDuration: number;
  streamIdmpMaxsize: number;
  arraySliceSize: number;
  arraySparseKmax: number;
  arraySparseKmin: number;
}

export const DEFAULT_LIMITS: Readonly<Limits> = {
  hashMaxListpackEntries: 512,
  hashMaxListpackValue: 64,
  setMaxIntsetEntries: 512,
  setMaxListpackEntries: 128,
  setMaxListpackValue: 64,
  zsetMaxListpackEntries: 128,
  zsetMaxListpackValue: 64,
  listMaxListpackSize: -2,
  listCompressDepth: 0,
  listPlainThreshold: 0,
  streamNodeMaxBytes: 4096,
  streamNodeMaxEntries: 100,
  streamIdmpDuration: 100,
  streamIdmpMaxsize: 100,
  arraySliceSize: 4096,
  arraySparseKmax: 10,
  arraySparseKmin: 5,
};

export interface ContextOptions extends Partial<Limits> {
  /** Makes table order, skiplist heights and random picks repeatable. */
  seed?: number;
}

const PROCESS_HASH_SEED = new Random().int32();
/** Lets the heap go with its context, even if a shared cursor was last used on it. */
const abandoned = new FinalizationRegistry<undefined>(clearScratch);

/**
 * What the containers of one engine share. A container used alone makes its own, so its
 * memory goes with it and nothing needs freeing.
 */
export class Context {
  readonly heap = new Heap();
  readonly limits: Limits;
  readonly random: Random;
  readonly hashSeed: number;
  /** Dicts grow at this many entries per bucket: 1, or 5 while a snapshot walks them. */
  maxLoad = 1;
  /** The long strings that are being saved, by their array. Whoever changes one in place must tell its image first. */
  byteImages: Map<Uint8Array, BytesImage> | undefined = undefined;
  /** The trees of all dicts' long chains, by their block of buckets and then by bucket. */
  chainTrees: Map<Ref, Map<number, ChainTree>> | undefined = undefined;
  /** Gives a passing object for a module's value that is flat bytes. Whoever stores such a value sets it. */
  openFlatModule: ((cell: ReadonlyCell) => LargeValue) | undefined = undefined;

  /** Whether it was made for one value, whose blocks nobody will free. */
  private isPrivate = false;

  constructor({ seed, ...limits }: ContextOptions = {}) {
    this.limits = withDefaults(limits);
    this.random = new Random(seed);
    this.hashSeed = seed === undefined ? PROCESS_HASH_SEED : this.random.int32();
    abandoned.register(this, undefined);
  }

  static from(source?: Context | ContextOptions): Context {
    if (source instanceof Context) return source;
    const context = new Context(source);
    context.isPrivate = true;
    return context;
  }

  /** Where a copy or a result goes. In a private heap it would stay for as long as the value that it came from. */
  forNewValue(): Context {
    return this.isPrivate ? Context.from({ ...this.limits, seed: this.random.int32() }) : this;
  }
}

function withDefaults(given: Partial<Limits>): Limits {
  const limits = { ...DEFAULT_LIMITS };
  for (const [name, value] of Object.entries(given) as [keyof Limits, number | undefined][]) {
    if (!Object.hasOwn(limits, name)) throw new TypeError(`Unknown option: ${name}`);
    if (value !== undefined)
      limits[name] = requireWhole(value, name, name === 'listMaxListpackSize' ? -Infinity : 0);
  }
  return limits;
}
