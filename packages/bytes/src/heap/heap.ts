import { invariant } from '../invariant';
import { copyBytes, dataViewOf, NO_BYTES, wordAddressable } from '../slice';
import { setFloat64At } from '../words';
import { sparsePages, surplusPages, surplusSlabs } from './draining';
import {
  allocating,
  expectPages,
  FULL_PAGE_BYTES,
  holdReserve,
  OutOfMemoryError,
  Page,
  type Slab,
} from './page';
import { BLOCK_SIZES, blockSizeFor, MAX_SLAB_BLOCK, sizeClassOf } from './size-classes';

/**
 * The address of a block, as a 32-bit integer. 0 is no block.
 *
 *     in a slab:  | 0 | page: 9 bits, from 1 | offset / 8: 22 bits |
 *     oversized:  | 1 | complement of its array's index, from 512  |
 */
export type Ref = number;

const PAGE_SHIFT = 22;
const OFFSET_MASK = 0x3fffff;
const MAX_PAGES = 512;
const FIRST_PAGE_BYTES = 8192;
/** A heap smaller than this holds no reserve: a system that refused its pages could not run at all. */
const SMALL_HEAP_BYTES = 4 * 1024 * 1024;
const NO_ADDRESSES = 'the heap has used all 16 GB of its addresses';

/** What V8 takes for an array with its buffer and view, and for the record of a slab. */
const OVERSIZED_OBJECT_BYTES = 300;
const SLAB_OBJECT_BYTES = 112;

export const NO_VIEW: DataView = new DataView(NO_BYTES.buffer);

export function offsetOf(ref: Ref): number {
  // The sign, spread over all bits, clears the offset of an oversized block.
  return (ref & ~(ref >> 31) & OFFSET_MASK) << 3;
}

function arrayIndexOf(ref: Ref): number {
  const sign = ref >> 31;
  return (ref ^ sign) >> (PAGE_SHIFT & ~sign);
}

/** The address of a part of a block in a slab, at a multiple of 8 bytes from its start. It is not to be freed. */
export function refWithin(ref: Ref, offset: number): Ref {
  return ref + (offset >> 3);
}

/** A slab allocator over typed arrays: blocks cost the garbage collector nothing. */
export class Heap {
  /** The capacity of all live blocks, plus whatever owners have reported with `account`. */
  usedBytes = 0;
  /** The most that was in use when the heap last took more memory. */
  peakBytes = 0;
  /** The bytes of pages and oversized blocks dropped so far; only a garbage collection frees them. */
  droppedBytes = 0;
  /** `onAlarm` is called for each growth that leaves more than this in use. It must not touch any block. */
  alarmBytes = Number.POSITIVE_INFINITY;
  onAlarm = (): void => {};
  /** What the data takes of the JavaScript heap, which has a limit of its own, and ends the process at it. */
  objectBytes = 0;
  /** Room for objects is granted freely up to this many bytes. Beyond, it is up to `requestObjectRoom`. */
  objectAllowance = Number.POSITIVE_INFINITY;
  /** Throws `OutOfMemoryError` to refuse. */
  requestObjectRoom: (bytes: number) => void = () => {};
  /** Throws it too, unless the JavaScript heap has room for objects that last as long as one command. */
  ensureScratchRoom: (bytes: number) => void = () => {};

  private readonly pages: (Page | undefined)[] = [undefined];
  // The pages' arrays again, and after all 512 those of the oversized blocks, so that no access needs a branch.
  private readonly arrays: Uint8Array[] = [NO_BYTES];
  private readonly views: DataView[] = [NO_VIEW];
  private readonly vacantOversized: number[] = [];
  /** For each size class, the first of its slabs that have room. */
  private readonly open: (Slab | undefined)[] = new Array(BLOCK_SIZES.length).fill(undefined);
  private isFilling = false;

  /** Says whether it is being filled in bulk, as by a large file. */
  setFilling(isFilling: boolean): void {
    if (this.isFilling && !isFilling) expectPages(0);
    this.isFilling = isFilling;
  }

  /** The array that holds a block, which starts at `offsetOf(ref)`. */
  bytes(ref: Ref): Uint8Array {
    return this.arrays[arrayIndexOf(ref)];
  }

  /** The same memory as `bytes(ref)`, at the same offsets. */
  view(ref: Ref): DataView {
    return this.views[arrayIndexOf(ref)];
  }

  capacity(ref: Ref): number {
    return ref < 0 ? this.arrays[~ref].length : this.slabOf(ref).blockSize;
  }

  /** Throws now, and not half way, if there is no room for a change that adds up to `bytes`. */
  ensureRoom(bytes: number): void {
    this.ensureObjectRoom(0);
    if (this.usedBytes + bytes < SMALL_HEAP_BYTES) return;
    const needed = bytes + FULL_PAGE_BYTES;
    let room = (MAX_PAGES - this.pages.length) * FULL_PAGE_BYTES;
    for (let i = 1; room < needed && i < this.pages.length; i++)
      room += this.pages[i]?.vacantBytes ?? FULL_PAGE_BYTES;
    if (room < needed) throw new OutOfMemoryError(NO_ADDRESSES);
    holdReserve(bytes);
  }

  /** The same for a change that makes objects: `bytes` of them, or just a few. */
  ensureObjectRoom(bytes: number): void {
    if (!this.hasObjectRoom(bytes)) this.requestObjectRoom(bytes);
  }

  /** Whether there is room without asking. */
  hasObjectRoom(bytes: number): boolean {
    return this.objectBytes + bytes <= this.objectAllowance;
  }

  /** A block of at least `size` bytes, with undefined contents. */
  allocate(size: number): Ref {
    if (size > MAX_SLAB_BLOCK) return this.allocateOversized(size);
    const sizeClass = sizeClassOf(size);
    const slab = this.open[sizeClass] ?? this.openSlab(sizeClass);
    const { page, blockSize } = slab;
    let offset = slab.freed;
    if (offset >= 0) {
      slab.freed = page.view.getInt32(offset, true);
    } else {
      offset = slab.untouched;
      slab.untouched += blockSize;
    }
    if (++slab.used === slab.capacity) this.unlist(slab);
    page.usedBytes += blockSize;
    this.usedBytes += blockSize;
    if (this.usedBytes > this.alarmBytes) this.onAlarm();
    return (page.index << PAGE_SHIFT) | (offset >> 3);
  }

  allocateZeroed(size: number): Ref {
    const ref = this.allocate(size);
    // An oversized block is a new array, whose untouched pages the system need not back yet.
    if (ref < 0) return ref;
    const view = this.view(ref);
    for (let at = offsetOf(ref), end = at + size; at < end; at += 8) setFloat64At(view, at, 0);
    return ref;
  }

  /** Returns the block's capacity. */
  free(ref: Ref): number {
    if (ref < 0) return this.freeOversized(~ref);
    const slab = this.slabOf(ref);
    const { page, blockSize } = slab;
    const offset = offsetOf(ref);
    page.view.setInt32(offset, slab.freed, true);
    slab.freed = offset;
    page.usedBytes -= blockSize;
    this.usedBytes -= blockSize;
    if (slab.used-- === slab.capacity && !slab.draining) this.list(slab);
    if (slab.used === 0) this.retire(slab);
    return blockSize;
  }

  /** Moves a block's first `keep` bytes to a new block of at least `size`. */
  reallocate(ref: Ref, size: number, keep: number): Ref {
    const moved = this.allocate(size);
    const start = offsetOf(ref);
    copyBytes(this.bytes(ref), start, start + keep, this.bytes(moved), offsetOf(moved));
    this.free(ref);
    return moved;
  }

  /** Moves a whole block to a new one of the same size. */
  relocate(ref: Ref): Ref {
    return this.reallocate(ref, this.capacity(ref), this.capacity(ref));
  }

  /**
   * Counts memory that an owner holds outside the heap, such as an array of deadlines, and the part of it that is
   * JavaScript objects. Negative gives it back.
   */
  account(bytes: number, objectBytes = 0): void {
    this.usedBytes += bytes;
    this.objectBytes += objectBytes;
    if (this.usedBytes > this.alarmBytes) this.onAlarm();
    this.peakBytes = Math.max(this.peakBytes, this.usedBytes);
    if (bytes < -MAX_SLAB_BLOCK) this.droppedBytes -= bytes;
  }

  /** About the size of all its arrays, and of those that owners have reported. */
  get arrayBytes(): number {
    const unused = this.livePages.reduce((sum, page) => sum + page.bytes.length - page.usedBytes, 0);
    return this.usedBytes + unused - this.objectBytes;
  }

  /** Bytes in slabs that hold no live block. */
  get slackBytes(): number {
    return this.pages.reduce((sum, page) => sum + (page ? page.touchedBytes - page.usedBytes : 0), 0);
  }

  /** About the part of the slack that `drain` would go after. */
  get drainableBytes(): number {
    const pages = this.livePages;
    const surplus = new Set(surplusPages(pages, FULL_PAGE_BYTES));
    const gain = (page: Page) =>
      surplus.has(page) ? page.touchedBytes - page.usedBytes : page.strandedBytes;
    return pages.reduce((sum, page) => sum + gain(page), 0);
  }

  /** Starts to empty the pages and the slabs that are not needed. Owners then move each block for which `shouldMove` holds. */
  drain(pages = surplusPages(this.livePages, FULL_PAGE_BYTES)): void {
    const incoming = new Int32Array(BLOCK_SIZES.length);
    for (const page of pages) {
      for (const slab of page.slabs) {
        incoming[slab.sizeClass] += slab.used;
        if (slab.used > 0 && !slab.draining) this.drainSlab(slab);
      }
      page.draining = true;
      if (page.usedBytes === 0) this.dropPage(page);
    }
    for (const [sizeClass, first] of this.open.entries())
      for (const slab of surplusSlabs(first, incoming[sizeClass])) this.drainSlab(slab);
  }

  /** As `drain`, but gives up every sparse page, however many new ones its blocks then need. */
  drainSparsePages(): void {
    this.drain(sparsePages(this.livePages));
  }

  shouldMove(ref: Ref): boolean {
    return ref > 0 && this.slabOf(ref).draining;
  }

  /** Each page's size, the bytes cut into slabs, and the bytes in live blocks. */
  describe(): { size: number; touched: number; used: number }[] {
    return this.livePages.map((page) => ({
      size: page.bytes.length,
      touched: page.touchedBytes,
      used: page.usedBytes,
    }));
  }

  check(): void {
    const listed = new Set<Slab>();
    for (let slab of this.open) for (; slab !== undefined; slab = slab.next) listed.add(slab);
    for (const page of this.pages) {
      if (page === undefined) continue;
      let usedBytes = 0;
      for (const slab of page.slabs) {
        usedBytes += slab.used * slab.blockSize;
        const hasRoom = slab.used > 0 && slab.used < slab.capacity && !slab.draining;
        invariant(listed.has(slab) === hasRoom, 'exactly the slabs with room are listed');
        let free = (slab.untouched - slab.start) / slab.blockSize - slab.used;
        for (let at = slab.freed; at >= 0 && free >= 0; at = page.view.getInt32(at, true)) free--;
        invariant(free === 0, 'every block of a slab is used, freed or untouched');
      }
      const draining = page.slabs.filter((slab) => slab.draining);
      invariant(draining.length === page.drainingSlabs, 'a page counts its draining slabs');
      invariant(usedBytes === page.usedBytes, 'a page counts the blocks of its slabs');
    }
  }

  private get livePages(): Page[] {
    return this.pages.filter((page) => page !== undefined);
  }

  private drainSlab(slab: Slab): void {
    if (slab.used < slab.capacity) this.unlist(slab);
    slab.draining = true;
    slab.page.drainingSlabs++;
  }

  private slabOf(ref: Ref): Slab {
    const page = this.pages[ref >> PAGE_SHIFT] as Page;
    return page.slabs[((ref & OFFSET_MASK) << 3) >> page.slabShift];
  }

  private openSlab(sizeClass: number): Slab {
    const blockSize = BLOCK_SIZES[sizeClass];
    this.peakBytes = Math.max(this.peakBytes, this.usedBytes);
    let slab: Slab | undefined;
    for (let i = 1; slab === undefined && i < this.pages.length; i++)
      slab = this.pages[i]?.takeSlab(blockSize);
    slab ??= this.addPage(blockSize).takeSlab(blockSize) as Slab;
    slab.sizeClass = sizeClass;
    slab.blockSize = blockSize;
    slab.capacity = Math.floor((1 << slab.page.slabShift) / blockSize);
    slab.freed = -1;
    slab.untouched = slab.start;
    this.list(slab);
    return slab;
  }

  /** Pages start small, so that thousands of heaps are cheap, and each is four times the largest so far. */
  private addPage(blockSize: number): Page {
    const largest = Math.max(...this.pages.map((page) => page?.bytes.length ?? 0));
    let size = Math.min(FULL_PAGE_BYTES, Math.max(FIRST_PAGE_BYTES, largest * 4));
    while (size / 8 < blockSize) size *= 4;
    const vacant = this.pages.indexOf(undefined, 1);
    const index = vacant < 0 ? this.pages.length : vacant;
    if (index === MAX_PAGES) throw new OutOfMemoryError(NO_ADDRESSES);
    if (this.isFilling) expectPages(this.usedBytes);
    const page = new Page(index, size);
    this.pages[index] = page;
    this.arrays[index] = page.bytes;
    this.views[index] = page.view;
    this.objectBytes += (size >> page.slabShift) * SLAB_OBJECT_BYTES;
    return page;
  }

  private retire(slab: Slab): void {
    const { page } = slab;
    if (slab.draining) page.drainingSlabs--;
    else this.unlist(slab);
    slab.draining = false;
    page.emptySlabs.push(slab);
    // A page that was barely used stays, or one block coming and going would map and unmap it each time.
    if (page.usedBytes === 0 && (page.draining || page.touchedBytes > FULL_PAGE_BYTES / 8))
      this.dropPage(page);
  }

  private dropPage(page: Page): void {
    this.pages[page.index] = undefined;
    this.arrays[page.index] = NO_BYTES;
    this.views[page.index] = NO_VIEW;
    this.droppedBytes += page.touchedBytes;
    this.objectBytes -= (page.bytes.length >> page.slabShift) * SLAB_OBJECT_BYTES;
  }

  private list(slab: Slab): void {
    const first = this.open[slab.sizeClass];
    slab.next = first;
    if (first !== undefined) first.previous = slab;
    this.open[slab.sizeClass] = slab;
  }

  private unlist(slab: Slab): void {
    const { previous, next } = slab;
    if (previous === undefined) this.open[slab.sizeClass] = next;
    else previous.next = next;
    if (next !== undefined) next.previous = previous;
    slab.previous = undefined;
    slab.next = undefined;
  }

  private allocateOversized(size: number): Ref {
    const bytes = allocating(() => wordAddressable(blockSizeFor(size)));
    while (this.arrays.length < MAX_PAGES) {
      this.arrays.push(NO_BYTES);
      this.views.push(NO_VIEW);
    }
    const index = this.vacantOversized.pop() ?? this.arrays.length;
    this.arrays[index] = bytes;
    this.views[index] = dataViewOf(bytes);
    this.account(bytes.length, OVERSIZED_OBJECT_BYTES);
    return ~index;
  }

  private freeOversized(index: number): number {
    const { length } = this.arrays[index];
    this.account(-length, -OVERSIZED_OBJECT_BYTES);
    this.arrays[index] = NO_BYTES;
    this.views[index] = NO_VIEW;
    this.vacantOversized.push(index);
    return length;
  }
}
