// Reads a whole engine through ordinary commands, in the shape of the fixtures' expected files.

const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const pairs = (flat) => Array.from({ length: flat.length / 2 }, (_, i) => flat.slice(i * 2, i * 2 + 2));
const fieldsOf = (flat) => Object.fromEntries(pairs(flat));

function hash(call, key) {
  return pairs(call('HGETALL', key))
    .sort(([a], [b]) => compare(a, b))
    .map((pair) => {
      const [deadline] = call('HPEXPIRETIME', key, 'FIELDS', 1, pair[0]);
      return deadline === -1 ? pair : [...pair, deadline];
    });
}

function group(info) {
  return {
    name: info.name,
    lastId: info['last-delivered-id'],
    entriesRead: info['entries-read'],
    nacked: info['nacked-count'],
    pending: info.pending,
    consumers: info.consumers.map(fieldsOf).map((consumer) => ({
      name: consumer.name,
      seenTime: consumer['seen-time'],
      activeTime: consumer['active-time'],
      pending: consumer.pending.map(([id]) => id),
    })),
  };
}

function stream(call, key) {
  const info = fieldsOf(call('XINFO', 'STREAM', key, 'FULL', 'COUNT', 0));
  return {
    length: info.length,
    nodes: info['radix-tree-keys'],
    lastId: info['last-generated-id'],
    firstId: info['recorded-first-entry-id'],
    maxDeletedId: info['max-deleted-entry-id'],
    entriesAdded: info['entries-added'],
    entries: call('XRANGE', key, '-', '+'),
    groups: info.groups.map(fieldsOf).map(group),
    idmp: {
      duration: info['idmp-duration'],
      maxsize: info['idmp-maxsize'],
      producers: info['pids-tracked'],
      tracked: info['iids-tracked'],
      added: info['iids-added'],
      duplicates: info['iids-duplicates'],
    },
  };
}

const scoreText = (text) => (/inf|^-0$/.test(text) ? text : String(Number(text)));

const READERS = {
  string: (call, key) => call('GET', key),
  list: (call, key) => call('LRANGE', key, 0, -1),
  set: (call, key) => call('SMEMBERS', key).sort(),
  zset: (call, key) =>
    pairs(call('ZRANGE', key, 0, -1, 'WITHSCORES')).map(([m, score]) => [m, scoreText(score)]),
  hash,
  stream,
  array: (call, key) => ({ next: call('ARNEXT', key), elements: call('ARSCAN', key, 0, 2n ** 64n - 2n) }),
};

function keysIn(call, db) {
  call('SELECT', db);
  return call('KEYS', '*')
    .sort()
    .map((key) => {
      const type = call('TYPE', key);
      const deadline = call('PEXPIRETIME', key);
      const encoding = call('OBJECT', 'ENCODING', key);
      return {
        db,
        key,
        type,
        encoding,
        expireAt: deadline === -1 ? null : deadline,
        value: READERS[type](call, key),
      };
    });
}

export function contentsThrough(call) {
  return {
    functions: call('FUNCTION', 'LIST', 'WITHCODE')
      .map(fieldsOf)
      .map((library) => ({ name: library.library_name, code: library.library_code }))
      .sort((a, b) => compare(a.name, b.name)),
    keys: Array.from({ length: 16 }, (_, db) => keysIn(call, db)).flat(),
  };
}
