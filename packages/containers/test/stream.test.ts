import { CorruptDataError, Listpack, Random, Slice } from '@russet/bytes/internals';
import { describe, expect, test } from 'vitest';
import {
  Context,
  describeStreamNode,
  Stream,
  StreamCursor,
  StreamId,
  validateStreamNode,
} from '../src/internals';

const MAX = 2n ** 64n - 1n;
const text = (bytes) => new Slice(bytes).toString();
const plain = ({ id, fields }) => [`${id}`, ...fields.flat().map(text)];

function example() {
  const stream = new Stream();
  stream.add({ a: '1', b: '2' }, '5-7');
  stream.add({ a: '3', b: '4' }, '6-0');
  stream.add([['c', '5']], '6-1');
  return stream;
}

describe('StreamId', () => {
  const edges = [
    0n,
    1n,
    2n ** 31n,
    2n ** 32n - 1n,
    2n ** 32n,
    2n ** 53n - 1n,
    2n ** 53n + 1n,
    2n ** 63n,
    MAX,
  ];

  test('is exact in text, bytes, order and deltas', () => {
    for (const a of edges) {
      for (const b of edges) {
        const id = StreamId.from(`${a}-${b}`);
        const base = new StreamId(b, a);
        expect(`${new StreamId().readRaw(id.writeRaw())}`).toBe(`${a}-${b}`);
        expect(Math.sign(id.compare(base))).toBe(Math.sign(Number(a - b)));
        expect(BigInt(id.msDeltaFrom(base))).toBe(BigInt.asIntN(64, a - b));
        expect(new StreamId().setOffset(base, id.msDeltaFrom(base), id.seqDeltaFrom(base))).toEqual(id);
      }
    }
  });

  test('carries from the sequence number into the milliseconds', () => {
    const id = new StreamId(7, MAX);
    expect([id.increment(), `${id}`, id.decrement(), `${id}`]).toEqual([true, '8-0', true, `7-${MAX}`]);
    expect([StreamId.MAX.clone().increment(), new StreamId().decrement()]).toEqual([false, false]);
  });

  test.each(['', '-', '1-', '-1', '1-2-3', '1--2', 'a', '1.5', `${MAX + 1n}`])('refuses %j', (source) => {
    expect(() => StreamId.from(source)).toThrow('Not a stream ID');
  });
});

describe('Stream', () => {
  test('lays out a node as Redis does', () => {
    const [node] = example().describe().nodes;
    expect(node.elements.map(({ value }) => value).join(' ')).toBe(
      '3 0 2 a b 0 2 0 0 1 2 5 2 1 -7 3 4 5 0 1 -6 1 c 5 6',
    );
    expect([node.ms, node.seq, node.count]).toEqual(['5', '7', 25]);
    expect(node.elements[14]).toMatchObject({ role: 'seq delta', entry: 1, kind: 'int13' });
    expect(node.entries[2]).toEqual({ id: '6-1', deleted: false, sameFields: false });
  });

  test('describes bare bytes up to a limit', () => {
    const [{ masterId, listpack }] = example().entries;
    const { elements, entries } = describeStreamNode(masterId, listpack.toBytes(), 8);
    expect([elements.at(-1)?.role, entries.length]).toEqual(['ms delta', 1]);
  });

  test('describes a look-up', () => {
    const stream = new Stream({ streamNodeMaxEntries: 2 });
    for (let i = 1; i <= 6; i++) stream.add({ n: `${i}` }, `${i}`);
    const { path, ...rest } = stream.describeLookup('4');
    expect(rest).toEqual({ id: '4-0', masterId: '3-0', scanned: ['3-0', '4-0'], found: true });
    expect(path.map(({ kind, taken }) => `${kind} ${taken.length}`)).toEqual(['run 7', 'branch 1', 'run 8']);
    expect(stream.describeLookup('0-1')).toMatchObject({ masterId: undefined, found: false });
  });

  test('takes IDs from the clock, and never goes back', () => {
    const stream = new Stream();
    expect([9, 9, 3, 10].map((now) => `${stream.add({ a: 'b' }, now)}`)).toEqual([
      '9-0',
      '9-1',
      '9-2',
      '10-0',
    ]);
    expect(() => stream.add({ a: 'b' }, '10-0')).toThrow('not above 10-0');
  });

  test('stays ordered when the last ID is set back past an emptied node', () => {
    const stream = example();
    stream.delete('6-1');
    stream.trim({ minId: '6-1' });
    stream.lastId.set(1, 0);
    stream.add({ a: 'b' }, '2');
    stream.check();
    expect(Array.from(stream, plain)).toEqual([['2-0', 'a', 'b']]);
  });

  test('shares entries within a group', () => {
    const group = example().createGroup('workers');
    expect(group.read('ann', 2).map(({ id }) => `${id}`)).toEqual(['5-7', '6-0']);
    expect([group.lag, group.read('bob').length, group.lag]).toEqual([1, 1, 0]);
    expect([group.acknowledge('6-0'), group.acknowledge('6-0'), group.pending.size]).toEqual([
      true,
      false,
      2,
    ]);
  });

  test('forgets idempotency keys by age and by number', () => {
    const { idempotency } = new Stream();
    const [producer, a, b, c] = ['p', 'a', 'b', 'c'].map(Slice.from);
    idempotency.maxSize = 2;
    for (const [i, key] of [a, b, c].entries()) idempotency.remember(producer, key, new StreamId(i));
    expect([a, b].map((key) => idempotency.find(producer, key, 100_000)?.ms)).toEqual([undefined, 1]);
    expect([b, c].map((key) => idempotency.find(producer, key, 100_001)?.ms)).toEqual([undefined, 2]);
    idempotency.sweep(200_000);
    expect([idempotency.keyCount, idempotency.producers]).toEqual([0, undefined]);
  });

  test.each([1, 2, 3])('matches a model, and gives back all its memory (seed %i)', (seed) => {
    const random = new Random(seed);
    const context = new Context({
      streamNodeMaxEntries: [3, 7, 200][seed - 1],
      streamNodeMaxBytes: 600 * seed,
    });
    let stream = new Stream(context);
    let model: string[][] = [];
    const someId = () => StreamId.from(model[random.below(model.length)]?.[0] ?? '1');
    const someGroup = (name = `g${random.below(3)}`) => stream.group(name) ?? stream.createGroup(name);
    const from = (id) => model.filter(([own]) => StreamId.from(own).compare(id) >= 0);
    const add = () => {
      const fields = [[random.below(5) ? 'a' : '12', 'x'.repeat(random.below(9) ** 2)]];
      if (random.below(2)) fields.push(['b', `${random.int32()}`]);
      const far = new StreamId(BigInt(stream.lastId.ms) + 2n ** BigInt(random.below(56)), MAX - 1n);
      model.push([
        `${stream.add(fields as [string, string][], random.below(4) ? 1 : far)}`,
        ...fields.flat(),
      ]);
    };
    const actions = [
      ...Array(12).fill(add),
      (id = someId()) => {
        expect(stream.delete(id)).toBe(model.length > 0);
        model = model.filter(([own]) => own !== `${id}`);
      },
      (minId = someId()) => {
        if (random.below(8) > 0) return;
        stream.trim({ minId }, random.below(2) ? 'keep' : 'delete');
        model = from(minId);
      },
      () => model.splice(0, stream.trim({ maxLength: 60, approximate: true })),
      () => someGroup().read(`c${random.below(3)}`, random.below(30), random.below(50)),
      () => someGroup().acknowledge(someId()),
      () => someGroup().pending.assign(someId(), undefined, 0, 2n ** 63n - 1n),
      (group = someGroup()) =>
        random.below(5) || group.consumers.values().slice(1).map(group.deleteConsumer, group),
      () => random.below(9) || stream.deleteGroup(`g${random.below(3)}`),
    ];
    for (let step = 1; step <= 1500; step++) {
      actions[random.below(actions.length)]();
      if (step % 100 === 0) context.heap.drainSparsePages();
      stream.compact(3);
      if (step % 50 !== 0) continue;
      stream.check();
      const low = someId();
      expect(Array.from(stream, plain)).toEqual(model);
      expect(stream.range(low, StreamId.MAX, { reverse: true }).map(plain)).toEqual(from(low).reverse());
      expect(stream.range(low).map(plain)).toEqual(from(low));
      // Half of the IDs sought become their successor, which may be missing.
      const sought = model.filter(() => random.below(3) === 0).map(([id]) => StreamId.from(id));
      for (const id of sought) if (random.below(2)) id.increment();
      const cursor = new StreamCursor().open(stream.entries.nodes, StreamId.MIN, StreamId.MAX);
      for (const id of sought.filter((id, i) => i === 0 || id.compare(sought[i - 1]) > 0)) {
        const found = cursor.advanceTo(id) ? plain(cursor.toEntry()) : undefined;
        expect(found).toEqual(model.find(([own]) => own === `${id}`));
      }
      expect(stream.memoryUsage()).toBe(context.heap.usedBytes);
      if (step % 500 !== 0) continue;
      const copy = stream.clone();
      expect(copy.state()).toEqual(stream.state());
      while (!stream.release(5));
      stream = copy;
    }
    stream.release(Infinity);
    context.heap.check();
    expect(context.heap.usedBytes).toBe(0);
  });
});

describe('untrusted streams', () => {
  const validate = (elements) =>
    validateStreamNode(new StreamId(5), new Listpack(elements.split(' ')).toBytes());

  test('a node gives its live range', () => {
    const { firstId, lastId, liveCount } = validate('2 1 1 a 0 3 0 0 x 4 2 1 0 y 4 0 2 9 1 b z 6');
    expect([`${firstId}`, `${lastId}`, liveCount]).toEqual(['6-0', '7-9', 2]);
  });

  test.each([
    ['1 0 1 a 0', 'ends before its flags'],
    ['1 0 99999 a 0', '99999 as its master field count'],
    ['-1 0 1 a 0', '-1 as its live count'],
    ['1 0 1 a 7 2 0 0 x 4', '7 as its master end'],
    ['1 0 1 a 0 2 x 0 x 4', 'ms delta is not an integer'],
    ['1 0 1 a 0 2 0 0 x 5', 'miscounts its elements'],
    ['1 0 1 a 0 3 0 0 x 4', 'miscounts its entries'],
    ['1 0 1 a 0 2 0 0 x 4 2', 'miscounts its entries'],
    ['1 0 1 a 0 2 -1 0 x 4', '4-0 is out of order'],
    ['2 0 1 a 0 2 0 0 x 4 2 0 0 y 4', '5-0 is out of order'],
  ])('the node %s is refused', (elements, cause) => {
    expect(() => validate(elements)).toThrow(cause);
  });

  test.each([
    ['an unowned entry', (group) => group.consumers.pop()],
    ['two owners', (group) => group.released.push(group.pending[0].id)],
    ['an owned entry that is not pending', (group) => group.pending.pop()],
    ['a name twice', (group) => group.consumers.push({ ...group.consumers[0], pending: [] })],
  ])('a group with %s is refused', (_, damage) => {
    const stream = example();
    stream.createGroup('g').read('c');
    const state = stream.state();
    damage(state.groups[0]);
    expect(() => Stream.from([], state)).toThrow(CorruptDataError);
  });
});
