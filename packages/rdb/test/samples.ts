// One value of each encoding, and the first version that can hold it.

import { Slice } from '@russet/bytes';
import {
  Context,
  Encoding,
  Hash,
  List,
  LooseCell,
  MemberSet,
  SortedSet,
  SparseArray,
  Stream,
  StreamId,
} from '@russet/containers/internals';

export const DEADLINE = 4102444800000;

const texts = (count, prefix = 'element-') => Array.from({ length: count }, (_, i) => `${prefix}${i}`);
const NUMBERS = ['0', '12', '-13', '127', '-129', '40000', '9000000', '2147483648', '-9223372036854775808'];
const SMALL = { listMaxListpackSize: 4, listCompressDepth: 1, streamNodeMaxEntries: 3, seed: 1 };

export function string(text) {
  return new LooseCell(new Context()).append(text);
}

function hash(fields, deadlines = []) {
  const value = new Hash(SMALL);
  for (const field of fields) value.set(field, `${field}${field}`.slice(1));
  for (const [i, deadline] of deadlines.entries()) value.setDeadline(fields[i], deadline);
  return value.cell;
}

function list(elements) {
  const value = new List(SMALL);
  for (const element of elements) value.pushTail(element);
  return value.cell;
}

function set(members) {
  const value = new MemberSet(SMALL);
  for (const member of members) value.add(member);
  return value.cell;
}

function sortedSet(members) {
  const value = new SortedSet(SMALL);
  const scores = [1.5, 1.5, Infinity, -Infinity, 2 ** 60, 1e-300, 7];
  for (const [i, member] of members.entries()) value.add(member, scores[i % scores.length]);
  return value.cell;
}

function stream(changeState = (_state) => {}) {
  const cell = new LooseCell(new Context(SMALL));
  const source = new Stream(cell.context);
  for (let i = 1; i <= 7; i++) source.add(i % 3 ? { a: `${i}`, b: 'x' } : { c: 'y' }, `${i}-${i % 2}`);
  const state = source.state();
  const pending = ['1-1', '2-0'].map((id) => ({ id: StreamId.from(id), deliveredAt: 1000, deliveries: 2 }));
  const consumer = {
    name: Slice.from('c').bytes,
    seenAt: 5,
    activeAt: 5,
    pending: pending.map(({ id }) => id),
  };
  const name = Slice.from('g').bytes;
  state.groups.push({
    name,
    lastId: state.lastId,
    entriesRead: 7,
    pending,
    consumers: [consumer],
    released: [],
  });
  changeState(state);
  cell.holdObject(Encoding.Stream, Stream.from(source.entries, state, cell.context));
  return cell;
}

function array(indexes, elements, nextIndex = 0) {
  const cell = new LooseCell(new Context(SMALL));
  const value = new SparseArray(cell.context);
  for (const [i, index] of indexes.entries()) value.set(index, elements[i % elements.length]);
  value.nextIndex = nextIndex;
  cell.holdObject(Encoding.Array, value);
  return cell;
}

function release({ groups: [group] }) {
  group.released.push(group.consumers[0].pending.pop());
  group.pending[1].deliveredAt = 0;
}

function remember({ idempotency, lastId }) {
  const key = Slice.from('k').bytes;
  idempotency.producers.push({ name: key, keys: [{ key, id: lastId }] });
}

const LONG = 'long '.repeat(14);

export const SAMPLES = [
  ...['', '-129', '007', LONG].map((text) => ({ name: `string ${text.slice(0, 4)}`, cell: string(text) })),
  { name: 'small hash', cell: hash([...NUMBERS, 'f']) },
  { name: 'large hash', cell: hash([LONG, ...texts(5)]) },
  { name: 'small hash with TTLs', cell: hash(texts(4), [DEADLINE + 5, DEADLINE]), since: 12 },
  { name: 'large hash with TTLs', cell: hash([LONG, ...texts(4)], [DEADLINE + 5, DEADLINE]), since: 12 },
  { name: 'small list', cell: list(['a', '1']) },
  { name: 'large list', cell: list([...NUMBERS, 'p'.repeat(9000), ...texts(12)]) },
  { name: 'intset', cell: set(NUMBERS) },
  { name: 'small set', cell: set(['a', ...NUMBERS]) },
  { name: 'large set', cell: set([LONG, ...NUMBERS]) },
  { name: 'small sorted set', cell: sortedSet([...NUMBERS, 'm']) },
  { name: 'large sorted set', cell: sortedSet([LONG, ...NUMBERS]) },
  { name: 'stream', cell: stream() },
  { name: 'stream with idempotency keys', cell: stream(remember), since: 13 },
  { name: 'stream with a released entry', cell: stream(release), since: 14 },
  { name: 'dense array', cell: array([...Array(14).keys()], [...NUMBERS, '0.25', '', LONG], 14), since: 14 },
  { name: 'scattered array', cell: array([3, 5000, 2 ** 40, 2n ** 64n - 2n], ['a', '1.5', LONG]), since: 14 },
].map((sample) => ({ since: 9, ...sample }));

export const VERSIONS = [9, 10, 11, 12, 13, 14];

/** Writes every sample that the version can hold. */
export function writeSamples(writer) {
  writer.aux('origin', 'samples');
  if (writer.version > 9) writer.library('#!lua name=lib\nredis.register_function("f", function() end)');
  for (const [i, { name, cell, since }] of SAMPLES.entries()) {
    if (since > writer.version) continue;
    writer.key({ db: i % 3, key: name, value: cell, expiresAt: i % 2 ? DEADLINE : undefined });
  }
}
