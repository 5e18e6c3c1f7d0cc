import { Slice } from '@russet/bytes';
import { BytesImage } from '@russet/containers/internals';
import { createEngine, SlicedSave } from '@russet/keyspace/host';
import { readDump } from '@russet/rdb';
import { connect } from '@russet/resp/client';
import { startCluster } from 'russet';
import { expect, onTestFinished, test } from 'vitest';

/** Every page of an engine, by itself. */
class Shelf {
  pages = new Set();
}

/** Bytes that know their key, and may name another page. */
const PAGE = {
  name: 'page--RUS',
  version: 2,
  versionFor: (rdbVersion) => (rdbVersion < 14 ? 1 : 2),
  save({ bytes, link }, output) {
    output.string(output.isDump ? '' : link);
    output.string(bytes);
  },
  image(page) {
    const { link } = page;
    page.image = new BytesImage(new Slice(page.bytes), 1000);
    return {
      *write(output) {
        output.string(link);
        output.longString(page.image);
        yield;
      },
      close: () => delete page.image,
    };
  },
  load: (input) => ({ link: String(input.string()), bytes: input.view().toBytes() }),
  memory: () => 100,
  buffers: ({ bytes }) => bytes.length,
  copy: false,
  placed(page, key, host) {
    page.key = key.clone();
    host.use(Shelf).pages.add(page);
  },
  renamed(page, _, to, keys) {
    if (page.link !== '') keys.write(Slice.from(page.link), PAGE).link = String(to);
  },
  removed: (page, host) => host.use(Shelf).pages.delete(page),
};

const LOW = {
  name: 'page-low',
  default: 0.5,
  parse: ratio,
  format: (value) => value.toFixed(2),
  summary: '',
};
const HIGH = {
  ...LOW,
  name: 'page-high',
  verify(value, host) {
    if (value < host.setting(LOW)) throw new Error('it is below page-low');
  },
};

function ratio(text) {
  if (Number(text) >= 0) return Number(text);
  throw new Error(`${text} is no ratio`);
}

const command = (name, flags, run, more) => ({
  name,
  arity: -1,
  flags,
  keys: [{ first: 1 }],
  summary: '',
  run,
  ...more,
});

const pages = {
  name: 'Pages',
  version: 7,
  types: [PAGE],
  settings: [
    LOW,
    HIGH,
    { name: 'page-ink', default: 'red', choices: ['red', 'blue'], fixed: true, summary: '' },
  ],
  commands: [
    command(
      'page.new',
      'write denyoom',
      (call, [, key, size, link = '']) => {
        call.reserve(call.integer(size));
        call.store(key, PAGE, { bytes: new Uint8Array(call.integer(size)), link: String(link) });
        call.reply.ok();
      },
      {
        event: false,
        additions: [{ since: '8.2.0', options: 'LINKED', error: 'ERR no links yet' }],
        syntax: 'key size [LINKED]',
      },
    ),
    command('page.fill', 'write', (call, [, ...keys]) => {
      for (const key of keys) {
        const page = call.write(key, PAGE);
        if (page.bytes[0] === 1) call.unchanged(key);
        else call.notify(key, `filled ${page.bytes.length}`);
        page.image?.preserve(0, page.bytes.length);
        page.bytes.fill(1);
      }
      call.reply.ok();
    }),
    command('page.link', 'readonly', (call, [, key]) => call.reply.text(call.read(key, PAGE).link), {
      since: '8.4.0',
      categories: 'read paper',
    }),
    command(
      'page.all',
      'readonly',
      (call) => {
        const live = (shard) =>
          [...shard.use(Shelf).pages].filter((page) => shard.locate(page.key, page) === call.database);
        const keys = call.shards.flatMap(live).map(({ key }) => key);
        call.reply.texts(
          keys
            .filter((key) => call.mayRead(key))
            .map(String)
            .sort(),
        );
      },
      { keys: [] },
    ),
  ],
};

function start(options) {
  const db = createEngine({ extensions: [pages], ...options });
  onTestFinished(() => db.close());
  return db;
}

const run = (db, lines) =>
  lines
    .split('; ')
    .map((line) => db.call(...line.split(' ')))
    .at(-1);

test('an index follows values through every way of coming and going', () => {
  const db = start();
  expect(run(db, 'PAGE.NEW a 1; PAGE.NEW b 1; PAGE.NEW c 1; PAGE.NEW d 1; PAGE.ALL')).toEqual([
    'a',
    'b',
    'c',
    'd',
  ]);
  expect(run(db, 'RENAME a b; MOVE c 1; PEXPIRE d 10; PAGE.ALL')).toEqual(['b', 'd']);
  db.clock.advance(20);
  db.call('RESTORE', 'e', 0, db.callBytes('DUMP', 'b'));
  db.restore(db.snapshot());
  expect(db.call('PAGE.ALL')).toEqual(['b', 'e']);
  expect(run(db, 'SWAPDB 0 1; PAGE.ALL')).toEqual(['c']);
  expect(() => db.call('COPY', 'c', 'twin')).toThrow('not supported for this module key');
  expect(run(db, 'FLUSHALL; PAGE.ALL')).toEqual([]);
});

test('a search of all keys obeys ACL, and reaches every shard', async () => {
  const cluster = await startCluster({ shards: 2, extensions: [pages] });
  onTestFinished(() => cluster.close());
  const [first, second] = cluster.nodes.map(({ engine }) => engine);
  run(first, 'PAGE.NEW b 1 {b}2; ACL SETUSER ann on nopass +@all ~a');
  second.call('PAGE.NEW', 'a', 1);
  expect(first.call('PAGE.ALL')).toEqual(['a', 'b']);
  const ann = await connect({ port: cluster.nodes[0].port });
  await ann.call('AUTH', 'ann', 'any');
  expect((await ann.call('PAGE.ALL')).map(String)).toEqual(['a']);
  ann.close();
  await cluster.moveSlot('b');
  expect(second.call('PAGE.LINK', 'b')).toBe('{b}2');
});

test('RENAME reaches a linked value, and DUMP leaves the link out', () => {
  const db = start();
  expect(run(db, 'PAGE.NEW a 1 b; PAGE.NEW b 1 a; RENAME a c; PAGE.LINK b')).toBe('c');
  db.call('RESTORE', 'd', 0, db.callBytes('DUMP', 'b'));
  expect(db.call('PAGE.LINK', 'd')).toBe('');
  const version = () => readDump(db.callBytes('DUMP', 'b')).value.module.version;
  expect([version(), db.call('CONFIG', 'SET', 'rdb-version', 12) && version()]).toEqual([2, 1]);
});

test('an image is written in slices, whatever becomes of its value', () => {
  const db = start();
  run(db, 'PAGE.NEW a 100000; PAGE.NEW b 100000');
  const chunks = [];
  const save = new SlicedSave(db.core, (chunk) => chunks.push(chunk));
  run(db, 'PAGE.FILL a b; DEL a');
  let steps = 0;
  while (!save.step(0)) steps++;
  expect(steps).toBeGreaterThan(200);
  const copy = start({ rdb: Buffer.concat(chunks) });
  const blank = start();
  blank.call('PAGE.NEW', 'a', 100_000);
  expect(['a', 'b'].map((key) => copy.callBytes('DUMP', key))).toEqual(
    Array(2).fill(blank.callBytes('DUMP', 'a')),
  );
});

test("typed arrays count toward maxmemory, and not toward Node's heap", () => {
  const db = start({ config: { maxmemory: '2mb' } });
  db.call('PAGE.NEW', 'a', 1_000_000);
  expect(db.call('MEMORY', 'USAGE', 'a')).toBeGreaterThan(1_000_000);
  expect(db.core.context.heap.objectBytes).toBeLessThan(10_000);
  expect(() => db.call('PAGE.NEW', 'b', 3_000_000)).toThrow('OOM');
});

test('a command chooses its events, and can take a write back', async () => {
  const db = start({ config: { 'notify-keyspace-events': 'EA' } });
  const events = [];
  db.subscribe('__keyevent@0__:*', (key, channel) => events.push(`${channel.split(':')[1]} ${key}`), {
    pattern: true,
  });
  const keys = Array.from({ length: 20 }, (_, i) => `k${i}`);
  for (const key of keys) db.call('PAGE.NEW', key, 3);
  db.call('PAGE.FILL', ...keys, ...keys);
  expect(db.core.changes).toBe(40);
  db.call('PAGE.FILL', ...keys);
  expect(db.core.changes).toBe(40);
  await expect.poll(() => events).toEqual(keys.map((key) => `filled 3 ${key}`));
});

test('settings parse, format and check themselves', () => {
  const db = start({ config: { 'page-ink': 'BLUE' } });
  expect(run(db, 'CONFIG SET page-high 2 page-low 1.5; CONFIG GET page-low')).toEqual(['page-low', '1.50']);
  expect(() => run(db, 'CONFIG SET page-low x')).toThrow('x is no ratio');
  expect(() => run(db, 'CONFIG SET page-high 1')).toThrow('below page-low');
  expect(() => run(db, 'CONFIG SET page-ink red')).toThrow('immutable');
  expect(run(db, 'CONFIG GET page-high')).toEqual(['page-high', '2.00']);
});

test('commands have their own categories and first versions', () => {
  const db = start();
  expect(db.call('COMMAND', 'INFO', 'page.link')[0][6]).toEqual(['@read', '@paper']);
  expect(db.call('MODULE', 'LIST')[0].slice(0, 4)).toEqual(['name', 'Pages', 'ver', 7]);
  const old = start({ config: { 'redis-version': '8.0' } });
  expect(() => run(old, 'PAGE.NEW a 1; PAGE.LINK a')).toThrow('unknown command');
  expect(() => run(old, 'PAGE.NEW a 1 LINKED')).toThrow('ERR no links yet');
  expect(old.call('ACL', 'CAT').filter((name) => name.startsWith('pa'))).toEqual(['pages']);
});
