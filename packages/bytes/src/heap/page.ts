import { wordAddressable } from '../slice';
import { SLAB_BYTES } from './size-classes';

/** Thrown, before anything has changed, when the system or the address space has no more memory. */
export class OutOfMemoryError extends Error {
  override name = 'OutOfMemoryError';
}

/** From this size on glibc always maps memory, so a dropped page really goes back to the system. */
export const FULL_PAGE_BYTES = 32 * 1024 * 1024;
const MAX_AHEAD_BYTES = 16 * FULL_PAGE_BYTES;
/** A full page and some more. It is never written, so it takes addresses and no resident memory. */
const RESERVE_BYTES = 48 * 1024 * 1024;

/** Given up when the system refuses memory, so that the change under way can finish. One serves the process. */
let reserve: Uint8Array | undefined;

/** The arrays of full pages to come. They too are never written, and are the first to be given up. */
const ahead: Uint8Array[] = [];

/**
 * V8 collects whenever its arrays have grown by 64 MB, so a heap that is filled in bulk takes its next pages together,
 * once it has used the last lot. 0 bytes lets go of any that are left.
 */
export function expectPages(bytes: number): void {
  if (bytes === 0) ahead.length = 0;
  if (ahead.length > 0) return;
  try {
    for (let left = Math.min(bytes, MAX_AHEAD_BYTES); left >= FULL_PAGE_BYTES; left -= FULL_PAGE_BYTES)
      ahead.push(wordAddressable(FULL_PAGE_BYTES));
  } catch {
    // What the system would not give is asked for again when it is needed.
  }
}

/** Runs an allocation, and names its failure. */
export function allocating<T>(allocate: () => T): T {
  try {
    return allocate();
  } catch (cause) {
    if (ahead.splice(0).length > 0) return allocating(allocate);
    if (reserve === undefined) throw new OutOfMemoryError('the system refused more memory', { cause });
    // The runtime collects garbage before it refuses an array.
    reserve = undefined;
    return allocating(allocate);
  }
}

/** Throws unless the system can give `bytes` besides the reserve. */
export function holdReserve(bytes: number): void {
  if (bytes > RESERVE_BYTES / 4) allocating(() => new Uint8Array(bytes + RESERVE_BYTES));
  reserve ??= allocating(() => new Uint8Array(RESERVE_BYTES));
}

/** A run of equal blocks inside a page. */
export class Slab {
  sizeClass = 0;
  blockSize = 0;
  /** Blocks in use. */
  used = 0;
  capacity = 0;
  /** The offset of the first freed block, which holds that of the next; -1 ends the list. */
  freed = -1;
  /** Blocks from here on were never handed out, so the system has not had to back them. */
  untouched = 0;
  /** A draining slab hands out nothing, and is free for any size class once its blocks have moved. */
  draining = false;
  /** Neighbours among the slabs of this size class that have room. */
  previous: Slab | undefined = undefined;
  next: Slab | undefined = undefined;

  constructor(
    readonly page: Page,
    readonly start: number,
  ) {}
}

/** One ArrayBuffer, cut into slabs as they are needed. */
export class Page {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  readonly slabShift: number;
  readonly slabs: Slab[] = [];
  readonly emptySlabs: Slab[] = [];
  usedBytes = 0;
  drainingSlabs = 0;
  /** A draining page hands out nothing, and goes back to the system once its blocks have moved. */
  draining = false;

  constructor(
    readonly index: number,
    size: number,
  ) {
    this.bytes = (size === FULL_PAGE_BYTES && ahead.pop()) || allocating(() => wordAddressable(size));
    this.view = new DataView(this.bytes.buffer);
    this.slabShift = 31 - Math.clz32(Math.min(SLAB_BYTES, size / 8));
  }

  /** The bytes that have been cut into slabs; the system backs no others. */
  get touchedBytes(): number {
    return this.slabs.length << this.slabShift;
  }

  /** The free bytes among live blocks, which only their own size class can take. */
  get strandedBytes(): number {
    const occupied = this.slabs.length - this.emptySlabs.length - this.drainingSlabs;
    return Math.max(0, (occupied << this.slabShift) - this.usedBytes);
  }

  /** The bytes that any size class may still take. */
  get vacantBytes(): number {
    return this.draining
      ? 0
      : this.bytes.length - this.touchedBytes + (this.emptySlabs.length << this.slabShift);
  }

  takeSlab(blockSize: number): Slab | undefined {
    if (this.draining || blockSize > 1 << this.slabShift) return undefined;
    const empty = this.emptySlabs.pop();
    if (empty !== undefined || this.touchedBytes === this.bytes.length) return empty;
    const slab = new Slab(this, this.touchedBytes);
    this.slabs.push(slab);
    return slab;
  }
}
