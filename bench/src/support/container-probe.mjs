// Measures one container in a fresh process, and prints its figures as JSON.
//   node --expose-gc container-probe.mjs Dict | Map | SortedSet | sorted-btree [ENTRIES]
const [contender, entries = 1_000_000] = process.argv.slice(2);
const COUNT = Number(entries);
const RANGE = 100;

const russet = () => import('../../../packages/containers/dist/index.js');

/** Multiplying by a prime visits every score once, in no order that a cache could follow. */
const scoreOf = (i) => (i * 1_000_003) % COUNT;

/** Sixteen bytes, flat and not yet hashed, as a string from a socket or a file is. */
function texts(prefix, order = (i) => i) {
  const text = (i) => prefix + String(order(i)).padStart(16 - prefix.length, '0');
  return Array.from({ length: COUNT }, (_, i) => Buffer.from(text(i)).toString());
}

function dictionary(map) {
  return {
    add: (key, value) => map.set(key, value),
    find: (key) => map.get(key),
    delete: (key) => map.delete(key),
  };
}

const CONTENDERS = {
  Dict: async () => dictionary(new (await russet()).Dict()),
  Map: async () => dictionary(new Map()),
  async SortedSet() {
    const set = new (await russet()).SortedSet();
    return {
      add: (member, _, score) => set.add(member, score),
      find: (member) => set.score(member),
      range: (min, max) => set.rangeByScore(min, max),
      delete: (member) => set.delete(member),
    };
  },
  /** A tree cannot find a member's score, so as in a sorted set it is paired with a map. */
  async 'sorted-btree'() {
    const { default: BTree } = (await import('sorted-btree')).default;
    const byName = (a, b) => (a < b ? -1 : Number(a > b));
    const tree = new BTree(undefined, (a, b) => a.score - b.score || byName(a.member, b.member));
    const scores = new Map();
    return {
      add: (member, _, score) => scores.set(member, score) && tree.set({ member, score }),
      find: (member) => scores.get(member),
      range: (min, max) => tree.getRange({ member: '', score: min }, { member: '\uffff', score: max }),
      delete: (member) => tree.delete({ member, score: scores.get(member) }) && scores.delete(member),
    };
  },
};

function nanoseconds(count, works) {
  const start = performance.now();
  for (let i = 0; i < count; i++) if (!works(i)) throw new Error(`Operation ${i} gave a wrong result`);
  return ((performance.now() - start) * 1e6) / count;
}

/** The unused end of a heap page counts too, although the system never backs it. */
function usedBytes() {
  // Arrays are swept after a collection, and the next one waits for that.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

function timeAdding(container) {
  const [keys, values] = [texts('key:'), texts('value:')];
  return nanoseconds(COUNT, (i) => container.add(keys[i], values[i], scoreOf(i)));
}

function timeEachKey(works) {
  const keys = texts('key:', scoreOf);
  return nanoseconds(COUNT, (i) => works(keys[i]));
}

function timeRanges({ range }) {
  const lowest = (i) => scoreOf(i) % (COUNT - RANGE);
  return nanoseconds(COUNT / 50, (i) => range(lowest(i), lowest(i) + RANGE - 1).length === RANGE);
}

const container = await CONTENDERS[contender]();
const bytesBefore = usedBytes();
console.log(
  JSON.stringify({
    add: timeAdding(container),
    bytes: (usedBytes() - bytesBefore) / COUNT,
    find: timeEachKey((key) => container.find(key) !== undefined),
    range: container.range && timeRanges(container),
    delete: timeEachKey(container.delete),
  }),
);
