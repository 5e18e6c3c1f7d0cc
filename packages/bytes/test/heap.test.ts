import { describe, expect, test } from 'vitest';
import {
  Block,
  blockSizeFor,
  Heap,
  MAX_SLAB_BLOCK,
  OutOfMemoryError,
  offsetOf,
  Random,
} from '../src/internals';

const MEGABYTE = 1024 * 1024;

function contents(heap, ref, length = heap.capacity(ref)) {
  return heap.bytes(ref).subarray(offsetOf(ref), offsetOf(ref) + length);
}

function holdsOnly(bytes, mark) {
  return Buffer.alloc(bytes.length, mark).equals(bytes);
}

function randomSize(random) {
  return random.below([64, 64, 600, 5000, MAX_SLAB_BLOCK * 2][random.below(5)]);
}

describe('Heap', () => {
  test('a request gets an aligned block that wastes little', () => {
    const wasteful = [];
    for (let size = 1; size <= MAX_SLAB_BLOCK + 200; size++) {
      const block = blockSizeFor(size);
      const allowance = size <= 2048 ? Math.max(7, size / 16) : size / 3;
      if (block < size || block > size + allowance || block % 8 !== 0) wasteful.push(size);
      if (blockSizeFor(block) !== block) wasteful.push(size);
    }
    expect(wasteful).toEqual([]);
  });

  test.each([1, 2, 3])('blocks keep their bytes through random use and draining (seed %i)', (seed) => {
    const random = new Random(seed);
    const heap = new Heap();
    const live = [];
    const claim = (ref, size) => {
      const mark = random.below(256);
      expect(heap.capacity(ref)).toBe(blockSizeFor(size));
      contents(heap, ref).fill(mark);
      live.push({ ref, mark });
    };
    for (let step = 0; step < 6000; step++) {
      const size = randomSize(random);
      const growing = step % 2000 < 1200;
      if (live.length === 0 || random.fraction() < (growing ? 0.6 : 0.1)) {
        claim(heap.allocate(size), size);
        continue;
      }
      const [{ ref, mark }] = live.splice(random.below(live.length), 1);
      expect(holdsOnly(contents(heap, ref), mark)).toBe(true);
      if (random.below(3) === 0) {
        const keep = Math.min(size, heap.capacity(ref));
        const moved = heap.reallocate(ref, size, keep);
        expect(holdsOnly(contents(heap, moved, keep), mark)).toBe(true);
        claim(moved, size);
      } else {
        heap.free(ref);
      }
      if (random.below(500) === 0) heap.drainSparsePages();
      if (random.below(200) === 0) heap.drain([]);
      if (random.below(50) === 0) heap.check();
    }
    expect(heap.usedBytes).toBe(live.reduce((sum, { ref }) => sum + heap.capacity(ref), 0));
    for (const { ref } of live) heap.free(ref);
    heap.check();
    expect(heap.usedBytes).toBe(0);
  });

  test('a freed block is the next one handed out', () => {
    const heap = new Heap();
    const [, second] = [40, 40, 40].map((size) => heap.allocate(size));
    heap.free(second);
    expect(heap.allocate(33)).toBe(second);
  });

  test('an oversized block has an array of its own, dropped when it is freed', () => {
    const heap = new Heap();
    const ref = heap.allocate(MEGABYTE);
    heap.view(ref).setUint8(MEGABYTE - 1, 7);
    expect([offsetOf(ref), heap.bytes(ref).length, heap.bytes(ref).at(-1)]).toEqual([0, MEGABYTE, 7]);
    heap.drainSparsePages();
    expect(heap.shouldMove(ref)).toBe(false);
    heap.free(ref);
    expect([heap.usedBytes, heap.droppedBytes]).toEqual([0, MEGABYTE]);
    expect(heap.allocate(MAX_SLAB_BLOCK + 1)).toBe(ref);
  });

  test('a refused allocation changes nothing', () => {
    const heap = new Heap();
    const ref = heap.allocate(8);
    contents(heap, ref).fill(5);
    expect(() => heap.reallocate(ref, 2 ** 60, 8)).toThrow(OutOfMemoryError);
    expect([heap.usedBytes, holdsOnly(contents(heap, ref), 5)]).toEqual([8, true]);
    heap.check();
  });

  test('a new heap starts with one small page', () => {
    const heap = new Heap();
    expect(heap.bytes(heap.allocate(100)).length).toBe(8192);
  });

  test('well-used pages go back to the system once empty', () => {
    const heap = new Heap();
    const refs = Array.from({ length: 5000 }, () => heap.allocate(4096));
    for (const ref of refs) heap.free(ref);
    heap.check();
    expect(heap.droppedBytes).toBeGreaterThan(16 * MEGABYTE);
    expect(heap.slackBytes).toBeLessThan(4 * MEGABYTE);
  });

  test('heaps that are filled in bulk never share a page', () => {
    const heaps = [new Heap(), new Heap()];
    const owners = new Map();
    heaps[0].setFilling(true);
    for (let i = 0; i < 10_000; i++) {
      for (const heap of heaps) {
        const bytes = heap.bytes(heap.allocate(MAX_SLAB_BLOCK));
        if (!owners.has(bytes)) owners.set(bytes, heap);
      }
    }
    heaps[0].setFilling(false);
    expect(owners.size).toBe(heaps[0].describe().length + heaps[1].describe().length);
    for (const heap of heaps) heap.check();
  });

  test('a lone block that comes and goes drops no page', () => {
    const heap = new Heap();
    for (let i = 0; i < 100; i++) heap.free(heap.allocate(64));
    expect(heap.droppedBytes).toBe(0);
  });

  test('draining leaves full pages alone', () => {
    const heap = new Heap();
    const refs = Array.from({ length: 128 }, () => heap.allocate(64));
    heap.drainSparsePages();
    expect(refs.filter((ref) => heap.shouldMove(ref))).toEqual([]);
  });
});

describe('Block', () => {
  const view = (block) => block.bytes.subarray(block.start, block.end);

  test('keeps its bytes as it grows out of the slabs and is fitted back', () => {
    const heap = new Heap();
    const block = new Block(heap, 0);
    const model = Uint8Array.from({ length: 50_000 }, (_, i) => i % 251);
    const capacities = new Set();
    for (const [index, byte] of model.entries()) {
      block.resize(index + 1);
      block.bytes[block.end - 1] = byte;
      capacities.add(block.capacity);
    }
    expect(Buffer.compare(view(block), model)).toBe(0);
    expect(capacities.size).toBeLessThanOrEqual(14);
    block.resize(100);
    block.fit();
    expect(view(block)).toEqual(model.subarray(0, 100));
    expect([block.capacity, heap.usedBytes]).toEqual([104, 104]);
    block.free();
    expect(heap.usedBytes).toBe(0);
  });

  test('grows and shrinks at both ends, and seldom moves', () => {
    const random = new Random(1);
    const block = new Block(new Heap(), 0);
    const model = [];
    let moves = 0;
    for (let step = 0; step < 20_000; step++) {
      const { end, start } = block;
      const choice = model.length === 0 ? 0 : random.below(5);
      if (choice < 2) {
        block.resize(model.push(step & 255));
        block.bytes[block.end - 1] = step;
      } else if (choice < 4) {
        model.unshift(step & 255);
        block.resizeFront(1);
        block.bytes[block.start] = step;
      } else {
        model.shift();
        block.resizeFront(-1);
      }
      if (block.start !== start && block.end !== end) moves++;
    }
    expect([...view(block)]).toEqual(model);
    expect(moves).toBeLessThan(40);
  });

  test('compacting the survivors of a sparse heap gives the slack back', () => {
    const heap = new Heap();
    const blocks = Array.from({ length: 20_000 }, () => new Block(heap, 200));
    const survivors = blocks.filter((_, i) => i % 20 === 0);
    for (const [i, block] of blocks.entries()) if (i % 20 !== 0) block.free();
    for (const [i, block] of survivors.entries()) {
      block.resize(200);
      view(block).fill(i);
    }
    const slack = heap.slackBytes;
    heap.drainSparsePages();
    for (const block of survivors) block.compact();
    heap.check();
    expect(survivors.every((block, i) => holdsOnly(view(block), i))).toBe(true);
    expect(heap.usedBytes).toBe(survivors.length * 200);
    expect(heap.slackBytes).toBeLessThan(slack / 50);
    expect(heap.droppedBytes).toBeGreaterThan(slack);
  });
});
