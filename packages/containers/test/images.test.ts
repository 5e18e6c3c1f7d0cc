// Many short rounds, each of which reads an image a step at a time between random changes.
import { Random, Slice } from '@russet/bytes/internals';
import {
  ChainImage,
  Context,
  deliveredAtIn,
  deliveriesIn,
  Hash,
  Instant,
  MemberSet,
  NO_DEADLINE,
  Quicklist,
  SkiplistImage,
  SortedSet,
  Stream,
  StreamId,
  StreamImage,
  TableImage,
} from '@russet/containers/internals';
import { expect, test } from 'vitest';

const LIMITS = {
  hashMaxListpackEntries: 0,
  setMaxListpackEntries: 0,
  zsetMaxListpackEntries: 0,
  listMaxListpackSize: 3,
  listPlainThreshold: 20,
  streamNodeMaxEntries: 2,
  streamIdmpMaxsize: 2,
};
const ROUNDS = 200;

const text = (bytes) => Slice.from(bytes).latin1();

function* readTable(imageOf) {
  const elements = [];
  const image = imageOf(elements);
  do yield;
  while (image.step());
  expect(elements.length).toBe(image.size);
  return elements.sort();
}

function* readList(image, readItem) {
  const items = [];
  while (image?.remaining > 0) {
    yield;
    const item = image.next();
    if (!item) continue;
    const read = readItem(item);
    items.push(read.next ? yield* read : read);
  }
  return items;
}

function* readGroup({ name, lastId, entriesRead, pending, consumers, released }) {
  const entry = (ref) => [
    text(pending.key),
    deliveredAtIn(pending.heap, ref),
    deliveriesIn(pending.heap, ref),
  ];
  function* consumer({ name, seenAt, activeAt, pending }) {
    return [text(name), seenAt, activeAt, yield* readList(pending, () => text(pending.key))];
  }
  const lists = [
    yield* readList(pending, entry),
    yield* readList(consumers, consumer),
    yield* readList(released, text),
  ];
  return [text(name), `${lastId}`, entriesRead, ...lists];
}

function* readStream(image) {
  yield;
  return [
    yield* readList(image.nodes, (node) => [text(image.nodes.key), text(image.listpackOf(node))]),
    yield* readList(image.groups, readGroup),
    yield* readList(image.producers, ({ name, keys }) => [text(name), String([...keys])]),
  ];
}

function streamContents(stream) {
  const raw = (id) => text(id.writeRaw());
  const { groups, idempotency } = stream.state();
  return [
    Array.from(stream.entries, ({ masterId, listpack }) => [raw(masterId), text(listpack)]),
    groups.map(({ name, lastId, entriesRead, pending, consumers, released }) => [
      text(name),
      `${lastId}`,
      entriesRead,
      pending.map(({ id, deliveredAt, deliveries }) => [raw(id), deliveredAt, deliveries]),
      consumers.map(({ name, seenAt, activeAt, pending }) => [
        text(name),
        seenAt,
        activeAt,
        pending.map(raw),
      ]),
      released.map(raw),
    ]),
    idempotency.producers.map(({ name, keys }) => [
      text(name),
      String(keys.map(({ key, id }) => [text(key), id])),
    ]),
  ];
}

function streamChanges(stream, below) {
  const someId = () => new StreamId(1 + below(Number(stream.lastId.ms) + 1));
  const name = () => 'abc'.slice(below(2), 1 + below(3));
  const group = () => stream.group(name()) ?? stream.group('z') ?? stream.createGroup('z');
  const add = () => stream.add({ f: `${below(99)}` }, `${Number(stream.lastId.ms) + 1}`);
  const assign = (isReleased) => {
    const owners = group();
    const consumer = name();
    const owner = isReleased
      ? undefined
      : (owners.consumers.get(consumer) ?? owners.createConsumer(consumer, 0));
    owners.pending.assign(new StreamId(1 + below(12)), owner, below(9), below(9));
  };
  const often = [add, () => assign(true), () => assign(false), () => group().read(name(), 2, below(9))];
  return [
    ...often,
    ...often,
    ...often,
    () => stream.delete(someId()),
    () => stream.trim({ minId: new StreamId(below(9)) }, ['keep', 'delete', 'acked'][below(3)]),
    () => stream.unreference('delete', someId()),
    () => {
      const last = stream.range().at(-1)?.id;
      if (last !== undefined && stream.delete(last)) stream.lastId.copy(stream.entries.edgeId(true));
    },
    () => group().acknowledge(someId()),
    () => {
      const created = name();
      if (stream.group(created) === undefined) stream.createGroup(created);
    },
    () => below(3) === 0 && stream.deleteGroup(below(2) === 0 ? 'z' : name()),
    () => {
      const owners = group();
      const consumer = owners.consumers.values().at(-1);
      if (consumer !== undefined) owners.deleteConsumer(consumer);
    },
    () => {
      const [owners, created] = [group(), name()];
      if (!owners.consumers.has(created)) owners.createConsumer(created, 0);
    },
    () => stream.idempotency.remember(Slice.from(name()), Slice.from(`${below(5)}`), new StreamId(below(9))),
    () => stream.idempotency.expire(stream.idempotency.durationSeconds * 1000 + below(6)),
  ];
}

/** `read` takes an image at once, and gives a generator that reads it. */
const STRUCTURES = {
  set(context, below) {
    const set = new MemberSet(context);
    set.add('first');
    const member = () => `m${below(40)}`;
    return {
      value: set.cell.object,
      changes: [() => set.add(member()), () => set.add(member()), () => set.delete(member())],
      contents: () => Array.from(set, text).sort(),
      read: (instant) =>
        readTable((all) => new TableImage(set.cell.object, instant, (key) => all.push(text(key)))),
    };
  },
  hash(context, below) {
    const hash = new Hash(context);
    hash.set('first', '');
    const field = () => `f${below(30)}`;
    const line = (name, value, deadline) => `${text(name)} ${text(value)} ${deadline}`;
    return {
      value: hash.cell.object,
      changes: [
        () => hash.set(field(), 'v'.repeat(below(30)), below(2) === 0),
        () => hash.setDeadline(field(), below(5) || NO_DEADLINE),
        () => (below(4) === 0 ? hash.expire(3) : hash.delete(field())),
      ],
      contents: () => Array.from(hash, ([name, value]) => line(name, value, hash.deadlineOf(name))).sort(),
      read: (instant) =>
        readTable((all) => hash.cell.object.imageAt(instant, (...field) => all.push(line(...field)))),
    };
  },
  skiplist(context, below) {
    const set = new SortedSet(context);
    set.add('first', 0);
    const member = () => `m${below(20)}`;
    return {
      value: set.cell.object,
      changes: [
        () => set.add(member(), below(5)),
        () => set.add(member(), below(500) / 100),
        () => set.increment(member(), (below(3) - 1) / 1000),
        () => set.delete(member()),
        () => set.size > 9 && set.ranking.removeRanks(below(set.size - 2), 3),
      ],
      contents: () => Array.from(set, ([name, score]) => `${text(name)} ${score}`).sort(),
      read: (instant) =>
        readTable(
          (all) =>
            new SkiplistImage(set.cell.object, instant, (name, _, score) =>
              all.push(`${text(name)} ${score}`),
            ),
        ),
    };
  },
  quicklist(context, below) {
    const list = new Quicklist(context);
    const element = () => Slice.from(`${below(12)}`.repeat(below(8) === 0 ? 20 : 1));
    const add = () => list.add(element(), below(2) === 0);
    const nodeText = (node) => text(node.contents());
    return {
      value: list,
      changes: [
        add,
        add,
        add,
        () => list.insertBeside(element(), element(), below(2) === 0),
        () => list.insertBeside(element(), element(), below(2) === 0),
        () => list.removeEqual(element(), 2, below(2) === 0),
        () => list.length > 0 && list.replace(below(list.length), element()),
        () => list.length > 9 && list.cut(below(list.length - 4), 1 + below(4)),
      ],
      contents: () => Array.from(list.nodes, nodeText),
      read: (instant) => readList(new ChainImage(list.nodes, instant), nodeText),
    };
  },
  stream(context, below) {
    const stream = new Stream(context);
    return {
      value: stream,
      changes: streamChanges(stream, below),
      contents: () => streamContents(stream),
      read: (instant) => readStream(new StreamImage(stream, instant)),
    };
  },
};

test.each(Object.entries(STRUCTURES))('the image of a %s stays as it was taken', (_, make) => {
  for (let seed = 0; seed < ROUNDS; seed++) {
    const random = new Random(seed);
    const below = (limit) => random.below(limit);
    const context = new Context({ ...LIMITS, seed });
    const { value, changes, contents, read } = make(context, below);
    const change = () => changes[below(changes.length)]();
    for (let i = 0; i < 60; i++) change();
    const expected = contents();
    const instant = new Instant(context);
    const reader = read(instant);
    let isReleased = false;
    let step = reader.next();
    for (; !step.done; step = reader.next()) {
      if (isReleased) continue;
      for (let i = below((seed % 4) + 2); i > 0; i--) change();
      if (below(8) === 0) {
        context.heap.drainSparsePages();
        while (!value.compact(100));
      }
      if (below(100) === 0) isReleased = value.release(Infinity);
    }
    expect(step.value, `seed ${seed}`).toEqual(expected);
    instant.end();
    if (!isReleased) [change(), value.check(), value.release(Infinity)];
    expect(context.heap.usedBytes).toBe(0);
  }
});

test('an image of a list copies only the nodes that it has yet to give', () => {
  const list = new Quicklist({ listMaxListpackSize: 2 });
  for (let i = 0; i < 10; i++) list.add(Slice.from(`${i}`), true);
  const instant = new Instant(list.context);
  const image = new ChainImage(list.nodes, instant);
  image.next();
  image.next();
  list.replace(0, Slice.from('x'));
  for (let i = 0; i < 10; i++) list.add(Slice.from('new'), false);
  expect(instant.context.heap.usedBytes).toBe(0);
});
