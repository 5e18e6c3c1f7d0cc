const vector = (i) => ['VALUES', 8, ...Array.from({ length: 8 }, (_, d) => Math.sin(i * 8 + d).toFixed(3))];

/** For each of Redis 8's newer types: how to make a key, add its `i`th element, and read what depends on them all. */
export const TYPES = [
  {
    type: 'ReJSON-RL',
    category: 'json',
    create: (key) => ['JSON.SET', key, '$', '{"items":[]}'],
    add: (key, i) => ['JSON.ARRAPPEND', key, '$.items', `{"id":${i},"name":"item ${i}"}`],
    read: (key) => ['JSON.GET', key],
    event: 'json.arrappend',
  },
  {
    type: 'MBbloom--',
    category: 'bloom',
    create: (key) => ['BF.RESERVE', key, 0.01, 100],
    add: (key, i) => ['BF.ADD', key, `item ${i}`],
    read: (key) => ['BF.INFO', key],
  },
  {
    type: 'MBbloomCF',
    category: 'cuckoo',
    create: (key) => ['CF.RESERVE', key, 2000],
    add: (key, i) => ['CF.ADD', key, `item ${i}`],
    read: (key) => ['CF.INFO', key],
  },
  {
    type: 'CMSk-TYPE',
    category: 'cms',
    create: (key) => ['CMS.INITBYDIM', key, 500, 4],
    add: (key, i) => ['CMS.INCRBY', key, `item ${i % 50}`, i + 1],
    read: (key) => ['CMS.QUERY', key, 'item 0', 'item 1'],
  },
  {
    type: 'TopK-TYPE',
    category: 'topk',
    create: (key) => ['TOPK.RESERVE', key, 5, 16, 3, 0.9],
    add: (key, i) => ['TOPK.ADD', key, `item ${(i * i) % 97}`],
    read: (key) => ['TOPK.LIST', key, 'WITHCOUNT'],
  },
  {
    type: 'TDIS-TYPE',
    category: 'tdigest',
    create: (key) => ['TDIGEST.CREATE', key],
    add: (key, i) => ['TDIGEST.ADD', key, (i * 7919) % 1000],
    read: (key) => ['TDIGEST.QUANTILE', key, 0, 0.5, 0.9, 1],
  },
  {
    type: 'TSDB-TYPE',
    category: 'timeseries',
    create: (key) => ['TS.CREATE', key, 'CHUNK_SIZE', 128, 'LABELS', 'kind', 'test'],
    add: (key, i) => ['TS.ADD', key, 1000 + i * 10, i % 13],
    read: (key) => ['TS.RANGE', key, '-', '+'],
    event: 'ts.add',
  },
  {
    type: 'vectorset',
    category: 'write',
    create: (key) => ['VADD', key, ...vector(-1), 'first'],
    add: (key, i) => ['VADD', key, ...vector(i), `item ${i}`, 'SETATTR', `{"n":${i}}`],
    read: (key) => ['VSIM', key, 'ELE', 'first', 'WITHSCORES', 'COUNT', 20],
  },
  {
    type: 'array',
    category: 'array',
    create: (key) => ['ARSET', key, 0, 'first'],
    add: (key, i) => ['ARSET', key, 1 + i * 7, `item ${i}`],
    read: (key) => ['ARSCAN', key, 0, 1_000_000],
    event: 'arset',
  },
];

/** Makes the key if `from` is 0, and adds the elements up to `to`. */
export function fill(db, { create, add }, key, to, from = 0) {
  if (from === 0) db.call(...create(key));
  for (let i = from; i < to; i++) db.call(...add(key, i));
}
