import { allocating, type Heap, invariant, type Ref } from '@russet/bytes/internals';

const MIN_SLOTS = 4;
const PAGE_BITS = 15;
const PAGE_SLOTS = 1 << PAGE_BITS;
const IN_PAGE = PAGE_SLOTS - 1;
const SLOT_BYTES = 12;

/**
 * Numbered slots, each with a time and a ref. The first page doubles until it is full size, and then others follow it,
 * so that no step copies more than one page.
 */
export class TimedRefs {
  capacity = 0;
  private times: Float64Array[] = [];
  private refs: Int32Array[] = [];

  constructor(private readonly heap: Heap) {}

  get byteLength(): number {
    return this.capacity * SLOT_BYTES;
  }

  timeAt(slot: number): number {
    return this.times[slot >> PAGE_BITS][slot & IN_PAGE];
  }

  refAt(slot: number): Ref {
    return this.refs[slot >> PAGE_BITS][slot & IN_PAGE];
  }

  setTime(slot: number, time: number): void {
    this.times[slot >> PAGE_BITS][slot & IN_PAGE] = time;
  }

  setRef(slot: number, ref: Ref): void {
    this.refs[slot >> PAGE_BITS][slot & IN_PAGE] = ref;
  }

  /** Makes room for `count` slots. If that throws, the slots are as they were. */
  reserve(count: number): void {
    while (this.capacity < count) {
      if (this.capacity < PAGE_SLOTS) this.resizeOnlyPage(Math.max(MIN_SLOTS, this.capacity * 2));
      else this.addPage();
    }
  }

  /** Gives back room if the first `count` slots, which stay, leave much of it unused. */
  trim(count: number): void {
    while (this.capacity > PAGE_SLOTS && count < this.capacity - 1.5 * PAGE_SLOTS) {
      this.times.pop();
      this.refs.pop();
      this.setCapacity(this.capacity - PAGE_SLOTS);
    }
    let size = this.capacity;
    while (size > MIN_SLOTS && count < size / 4) size /= 2;
    if (size < this.capacity) this.resizeOnlyPage(size);
  }

  release(): void {
    this.times = [];
    this.refs = [];
    this.setCapacity(0);
  }

  check(): void {
    for (const pages of [this.times, this.refs]) {
      const size = Math.min(this.capacity, PAGE_SLOTS);
      const areEven = pages.every((page) => page.length === size);
      invariant(areEven && pages.length * size === this.capacity, 'pages of one size hold every slot');
    }
  }

  private addPage(): void {
    const [times, refs] = newPage(PAGE_SLOTS);
    this.times.push(times);
    this.refs.push(refs);
    this.setCapacity(this.capacity + PAGE_SLOTS);
  }

  private resizeOnlyPage(size: number): void {
    const [times, refs] = newPage(size);
    if (this.capacity > 0) {
      times.set(this.times[0].subarray(0, size));
      refs.set(this.refs[0].subarray(0, size));
    }
    this.times = [times];
    this.refs = [refs];
    this.setCapacity(size);
  }

  private setCapacity(capacity: number): void {
    this.heap.account((capacity - this.capacity) * SLOT_BYTES);
    this.capacity = capacity;
  }
}

function newPage(size: number): [Float64Array, Int32Array] {
  return allocating(() => [new Float64Array(size), new Int32Array(size)]);
}
