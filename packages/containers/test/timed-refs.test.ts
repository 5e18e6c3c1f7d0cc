import { Heap, Random } from '@russet/bytes/internals';
import { TimedRefs } from '@russet/containers/internals';
import { expect, onTestFinished, test, vi } from 'vitest';

test.for([1, 2, 3])('slots keep their contents as an array does, and are accounted for (seed %i)', (seed) => {
  const random = new Random(seed);
  const heap = new Heap();
  const empty = heap.usedBytes;
  const slots = new TimedRefs(heap);
  const model = [];
  for (let round = 0; round < 30; round++) {
    const count = random.below([10, 40_000, 140_000][random.below(3)]);
    model.length = Math.min(model.length, count);
    slots.trim(model.length);
    slots.reserve(count);
    for (let slot = model.length; slot < count; slot++) {
      model.push(random.below(2 ** 30));
      slots.setRef(slot, model[slot]);
      slots.setTime(slot, model[slot] * 1000);
    }
    slots.check();
    expect(
      model.findIndex((ref, slot) => slots.refAt(slot) !== ref || slots.timeAt(slot) !== ref * 1000),
    ).toBe(-1);
    expect(heap.usedBytes - empty).toBe(slots.byteLength);
    expect(slots.byteLength).toBeLessThanOrEqual(48 * (count + 1));
  }
  slots.release();
  expect(heap.usedBytes).toBe(empty);
});

test('growing to a million slots copies less than a page in all', () => {
  const set = vi.spyOn(Float64Array.prototype, 'set');
  onTestFinished(() => set.mockRestore());
  const slots = new TimedRefs(new Heap());
  for (let count = 1; count <= 1_000_000; count++) slots.reserve(count);
  expect(set.mock.calls.reduce((sum, [source]) => sum + source.length, 0)).toBe(2 ** 15 - 4);
});
