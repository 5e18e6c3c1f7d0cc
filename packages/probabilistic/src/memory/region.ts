import { Heap, offsetOf, type Ref, Slice } from '@russet/bytes/internals';

/** Where a structure gets its memory. A command's `call` is one. */
export interface Allocator {
  readonly heap: Heap;
  /** Throws to refuse. */
  reserve(bytes: number): void;
}

export function allocatorOf(heap = new Heap()): Allocator {
  return { heap, reserve() {} };
}

/** Gives the block that is to take the place of `ref`: the same one, a moved one, or 0 once it is freed. */
export type BlockVisitor = (ref: Ref) => Ref;

export interface BlockOwner {
  visitBlocks(visit: BlockVisitor): void;
}

/** What a running save keeps of a region. */
interface Watcher {
  preserve(from: number, to: number): void;
}

/** Bytes in a heap, at first all zero. Offsets count from the region's start. */
export class Region implements BlockOwner {
  watcher: Watcher | undefined = undefined;
  private ref: Ref;

  constructor(
    readonly heap: Heap,
    public length: number,
  ) {
    this.ref = heap.allocateZeroed(length);
  }

  /** With `start`, for loops that read. It is valid until the heap is next compacted. */
  get view(): DataView {
    return this.heap.view(this.ref);
  }

  get start(): number {
    return offsetOf(this.ref);
  }

  /** If so, its bytes stay as they are when it is freed. */
  get hasOwnArray(): boolean {
    return this.ref < 0;
  }

  /** Must come before each write through `view`. */
  willChange(at: number, length: number): void {
    this.watcher?.preserve(at, at + length);
  }

  byte(at: number): number {
    return this.heap.bytes(this.ref)[this.start + at];
  }

  setByte(at: number, value: number): void {
    this.willChange(at, 1);
    this.heap.bytes(this.ref)[this.start + at] = value;
  }

  uint32(at: number): number {
    const { view, start } = this;
    return view.getUint32(start + at, true);
  }

  setUint32(at: number, value: number): void {
    const { view, start } = this;
    this.willChange(at, 4);
    view.setUint32(start + at, value, true);
  }

  /** A window, not a copy, which ends with the region at the latest. */
  slice(from = 0, to = this.length): Slice {
    const { start } = this;
    return new Slice(this.heap.bytes(this.ref), start + from, start + Math.min(to, this.length));
  }

  write(at: number, bytes: Slice): void {
    this.willChange(at, bytes.length);
    bytes.copyTo(this.heap.bytes(this.ref), this.start + at);
  }

  /** Added bytes are undefined. */
  resize(length: number): void {
    this.ref = this.heap.reallocate(this.ref, length, Math.min(length, this.length));
    this.length = length;
  }

  visitBlocks(visit: BlockVisitor): void {
    if (this.ref !== 0) this.ref = visit(this.ref);
  }

  free(): void {
    release(this, this.heap);
  }
}

export function release(owner: BlockOwner, heap: Heap): void {
  owner.visitBlocks((ref) => {
    heap.free(ref);
    return 0;
  });
}

/** Makes a region for each plan, or none at all. */
export function allocateAll<Plan, Made extends Region>(
  plans: readonly Plan[],
  make: (plan: Plan, previous: Made | undefined) => Made,
): Made[] {
  let count = 0;
  const made = new Array<Made>(plans.length);
  try {
    for (; count < plans.length; count++)
      made[count] = make(plans[count], count ? made[count - 1] : undefined);
    return made;
  } catch (error) {
    while (count > 0) made[--count].free();
    throw error;
  }
}

export function totalLength(regions: readonly { length: number }[]): number {
  return regions.reduce((sum, { length }) => sum + length, 0);
}
