import { Random, Slice } from '@russet/bytes/internals';
import { describe, expect, test } from 'vitest';
import { Context, List, LooseCell, Quicklist } from '../src/internals';

const text = (bytes) => bytes && Buffer.from(bytes).toString('latin1');
const numbers = (count) => Array.from({ length: count }, (_, i) => `${i}`);
const shape = (quicklist) => Array.from(quicklist.nodes, (node) => (node.plain ? 'plain' : node.count));

function randomValue(random) {
  const kind = random.below(20);
  if (kind < 8) return `${random.below(12) * 10 ** random.below(3) - 4}`;
  if (kind < 10) return ['', '007', '-9223372036854775808'][random.below(3)];
  if (kind < 12) return Array.from({ length: 6 }, () => random.int32().toString(36)).join('');
  return 'abc'[random.below(3)].repeat([1, 30, 70, 1500, 1500, 9000][random.below(6)]);
}

function modelRange(model, start, stop) {
  return model.slice(start, stop === -1 ? undefined : stop + 1);
}

function modelRemove(model, value, count) {
  let removed = 0;
  for (; count === 0 || removed < Math.abs(count); removed++) {
    const index = count < 0 ? model.lastIndexOf(value) : model.indexOf(value);
    if (index < 0) break;
    model.splice(index, 1);
  }
  return removed;
}

function step(list, model, random, growing) {
  const value = randomValue(random);
  const index = random.below(model.length * 2) - model.length;
  const other = model.at(index) ?? 'absent';
  const small = random.below(5) - 2;
  const insert = (method, shift) => {
    expect(list[method](other, value)).toBe(model.includes(other));
    if (model.includes(other)) model.splice(model.indexOf(other) + shift, 0, value);
  };
  const adding = [
    () => expect(list.pushHead(value, other)).toBe(model.unshift(other, value)),
    () => expect(list.pushTail(value)).toBe(model.push(value)),
    () => insert('insertBefore', 0),
    () => insert('insertAfter', 1),
  ];
  const removing = [
    () => expect(text(list.popHead())).toBe(model.shift()),
    () => expect(text(list.popTail())).toBe(model.pop()),
    () => expect(list.remove(other, small)).toBe(modelRemove(model, other, small)),
    () => {
      const [start, stop] = [random.below(4), -1 - random.below(4)];
      list.trim(start, stop);
      model.splice(0, model.length, ...modelRange(model, start, stop));
    },
    () => {
      if (model.length === 0) return;
      list.set(index, value);
      model.splice(index, 1, value);
    },
  ];
  const choices = random.fraction() < (growing ? 0.75 : 0.2) ? adding : removing;
  choices[random.below(choices.length)]();
  expect(text(list.at(index))).toBe(model.at(index));
  expect(list.range(index, index + 3).map(text)).toEqual(modelRange(model, index, index + 3));
}

describe.each([
  {},
  { listMaxListpackSize: -1, listCompressDepth: 1 },
  { listMaxListpackSize: 0, listCompressDepth: 3 },
  { listMaxListpackSize: 4, listCompressDepth: 1 },
  { listMaxListpackSize: 5, listCompressDepth: 2, listPlainThreshold: 70 },
])('with %o', (limits) => {
  test.each([List, Quicklist])('a $name behaves as an array', (Type) => {
    const random = new Random(11);
    const context = new Context(limits);
    const list = new Type(context);
    const model = [];
    for (let i = 0; i < 900; i++) {
      step(list, model, random, i % 300 < 180);
      if (i % 3 === 0) list.check();
      if (i % 30 !== 0 || model.length === 0) continue;
      const cursor = list.seek(model.length - 1, true);
      expect(model.map(() => cursor.next().latin1())).toEqual(model.toReversed());
      expect(Array.from(list, text)).toEqual(model);
      const sought = model[random.below(model.length)];
      const passed = (index, backwards) =>
        list.seek(index, backwards).passUntil(Slice.fromLatin1(sought), model.length);
      expect(passed(0, false)).toBe(model.indexOf(sought));
      expect(passed(model.length - 1, true)).toBe(model.toReversed().indexOf(sought));
      expect(context.heap.usedBytes).toBe((Type === List ? list.quicklist : list)?.memoryUsage() ?? 0);
    }
  });
});

describe('nodes', () => {
  test('the listpack becomes the first node, a little over the limit', () => {
    const list = new List();
    for (let i = 0; i < 2730; i++) list.pushTail('a');
    expect(list.describe().nodes.map(({ size }) => size)).toEqual([8194, 10]);
  });

  test('a quicklist turns back into a listpack at half the limit', () => {
    const list = new List({ listMaxListpackSize: 6 });
    list.pushTail(...numbers(6));
    expect(list.encoding).toBe('listpack');
    list.pushTail('6');
    const encodings = numbers(4).map(() => list.popTail() && list.encoding);
    expect(encodings).toEqual(['quicklist', 'quicklist', 'quicklist', 'listpack']);
  });

  test('an adopted quicklist becomes a listpack within the whole limit', () => {
    const adopting = (count) => {
      const context = new Context({ listMaxListpackSize: 6 });
      const quicklist = new Quicklist(context);
      quicklist.pushTail(...numbers(count));
      return new List(context).adopt(quicklist).encoding;
    };
    expect([adopting(6), adopting(7)]).toEqual(['listpack', 'quicklist']);
  });

  test('inserting into a full node splits it, and small neighbours merge', () => {
    const quicklist = new Quicklist({ listMaxListpackSize: 4 });
    quicklist.pushTail(...numbers(9));
    quicklist.insertAfter('6', 'x');
    expect(shape(quicklist)).toEqual([4, 3, 3]);
    quicklist.insertAfter('3', 'y');
    expect(shape(quicklist)).toEqual([4, 4, 3]);
    quicklist.set(1, 'z'.repeat(8193));
    expect(shape(quicklist)).toEqual([1, 'plain', 2, 4, 3]);
  });

  test('only nodes beyond the depth are compressed, and a page of them can be described', () => {
    const quicklist = new Quicklist({ listMaxListpackSize: 2, listCompressDepth: 2 });
    quicklist.pushTail(...numbers(12).map((n) => n.repeat(100)));
    const { nodes, nodeCount } = quicklist.describe(1, 4, 1);
    expect(nodeCount).toBe(6);
    expect(nodes.map(({ compressed }) => compressed)).toEqual([false, true, true, false]);
    expect(nodes[1]).toMatchObject({ index: 2, firstElement: 4, size: 213 });
    expect(nodes[1].listpack.elements.map(({ value }) => value)).toEqual(['4'.repeat(100)]);
  });

  test('full nodes keep little spare room', () => {
    const quicklist = new Quicklist();
    const value = Slice.from('0123456789abcd');
    for (let i = 0; i < 100_000; i++) quicklist.add(value, i % 2 === 0);
    expect(quicklist.memoryUsage() / 100_000).toBeLessThan(16.7);
  });
});

test('setting an index that does not exist is refused', () => {
  const list = new List();
  list.pushTail('a');
  for (const index of [1, -2, 0.5, Number.NaN]) expect(() => list.set(index, 'b')).toThrow(RangeError);
  expect(Array.from(list, text)).toEqual(['a']);
});

test('a copy keeps its nodes through compaction and the release of the original', () => {
  const context = new Context({ listMaxListpackSize: 3, listCompressDepth: 1 });
  const values = numbers(600).map((n) => n.repeat(40));
  const list = new List(context);
  list.pushTail(...values);
  context.limits.listMaxListpackSize = 100;
  const copy = new List(LooseCell.copyOf(list.cell));
  expect(copy.describe(0, 200)).toEqual(list.describe(0, 200));
  expect([list.quicklist.release(150), list.quicklist.release(150)]).toEqual([false, true]);
  context.heap.drainSparsePages();
  while (!copy.quicklist.compact(7)) expect(text(copy.popTail())).toBe(values.pop());
  copy.check();
  expect(context.heap.droppedBytes).toBeGreaterThan(0);
  expect(Array.from(copy, text)).toEqual(values);
  expect(context.heap.usedBytes).toBe(copy.quicklist.memoryUsage());
});
