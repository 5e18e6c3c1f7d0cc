import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Block, Slice } from '@russet/bytes/internals';
import { SlicedSave } from '@russet/keyspace/host';
import { readDump, readRdb } from '@russet/rdb';
import { createEngine, ReplyError, startServer } from 'russet';
import { expect, onTestFinished, test } from 'vitest';

/** A list of texts, in JavaScript objects. */
const NOTES = {
  name: 'notes-RUS',
  version: 3,
  save(notes, output) {
    output.unsigned(notes.length);
    for (const note of notes) output.string(note);
  },
  load: (input) => Array.from({ length: input.unsigned() }, () => String(input.string())),
  memory: (notes) => notes.length * 1000,
};

/** One text, in a block of the slab heap. */
function blobOf(text, heap) {
  const block = new Block(heap, text.length);
  block.resize(text.length);
  text.copyTo(block.bytes, block.start);
  return { block, passes: 0 };
}
const textOf = ({ block }) => new Slice(block.bytes, block.start, block.end);
const BLOB = {
  name: 'blob--RUS',
  version: 0,
  save: (blob, output) => output.string(textOf(blob)),
  load: (input, heap) => blobOf(input.string(), heap),
  memory: () => 100,
  encoding: () => 'block',
  copy: (blob, heap) => blobOf(textOf(blob), heap),
  digest: (blob, digest) => digest.add(textOf(blob)),
  describe: ({ passes }) => ({ passes }),
  blocks: {
    bytes: (blob) => textOf(blob).length,
    release: ({ block }) => block.free() ?? true,
    compact: (blob) => ++blob.passes > 0,
  },
};

const PREFIX = { name: 'note-prefix', default: '', summary: 'Goes before each stamp.' };
const command = (name, flags, run) => ({
  name,
  arity: -2,
  flags,
  keys: [{ first: 1 }],
  summary: 'A test.',
  run,
});
const add = (call, key, note) => (call.write(key, NOTES) ?? call.store(key, NOTES, [])).push(note);

const notes = {
  name: 'notes',
  types: [NOTES, BLOB],
  settings: [PREFIX, { name: 'note-limit', default: 5, min: 1, max: 9, summary: 'A number.' }],
  commands: [
    command('NOTE.ADD', 'write denyoom', (call, [, key, note]) =>
      call.reply.integer(add(call, key, String(note))),
    ),
    command('note.get', 'readonly', (call, [, key]) => call.reply.texts(call.read(key, NOTES) ?? [])),
    command('note.del', 'write', (call, [, key]) => call.reply.boolean(call.delete(key))),
    command('note.stamp', 'write', (call, [, key]) => {
      const note = call.setting(PREFIX) + call.now;
      call.reply.integer(add(call, key, note));
      call.propagate('NOTE.ADD', key.view(), note);
    }),
    command('note.refuse', 'write', (call, [, key]) => {
      call.write(key, NOTES);
      throw new ReplyError('NOTÉ not today');
    }),
    command('note.unflagged', 'readonly', (call, [, key]) => call.reply.integer(add(call, key, 'x'))),
    command('note.silent', 'readonly', () => {}),
    command('blob.set', 'write denyoom', (call, [, key, text]) => {
      call.store(key, BLOB, blobOf(text, call.heap));
      call.reply.ok();
    }),
    command('blob.get', 'readonly', (call, [, key]) => call.reply.bulk(textOf(call.read(key, BLOB)))),
  ],
};

function start(options) {
  const db = createEngine({ extensions: [notes], config: { 'enable-debug-command': 'yes' }, ...options });
  onTestFinished(() => db.close());
  return db;
}

async function serve(options) {
  const server = await startServer({ extensions: [notes], ...options });
  onTestFinished(() => server.close());
  return server;
}

test('a value is a key like any other', () => {
  const db = start();
  db.call('NOTE.ADD', 'a', 'one');
  db.call('BLOB.SET', 'blob', 'bytes');
  db.call('SET', 'text', 'x');
  db.call('COPY', 'a', 'b');
  db.call('NOTE.ADD', 'b', 'two');
  db.call('RENAME', 'b', 'c');
  db.call('RESTORE', 'd', 100, db.callBytes('DUMP', 'c'));
  expect(['a', 'c', 'd'].map((key) => db.call('NOTE.GET', key))).toEqual([
    ['one'],
    ['one', 'two'],
    ['one', 'two'],
  ]);
  expect([db.call('TYPE', 'a'), db.call('OBJECT', 'ENCODING', 'a')]).toEqual(['notes-RUS', 'raw']);
  expect(db.describe('blob')).toMatchObject({ type: 'blob--RUS', encoding: 'block', layout: { passes: 0 } });
  expect(db.call('SCAN', 0, 'TYPE', 'blob--RUS', 'COUNT', 99)).toEqual(['0', ['blob']]);
  const [a, c, d] = db.call('DEBUG', 'DIGEST-VALUE', 'a', 'c', db.call('PERSIST', 'd') && 'd');
  expect([a === c, c === d]).toEqual([false, true]);
  for (const wrong of ['GET a', 'LPUSH a x', 'XLEN a', 'NOTE.GET text', 'NOTE.ADD blob x'])
    expect(() => db.call(...wrong.split(' ')), wrong).toThrow('WRONGTYPE');
  db.call('EXPIRE', 'a', 1);
  db.clock.advance(2000);
  expect(db.call('EVAL', "return redis.call('note.add', KEYS[1], 'new')", 1, 'a')).toBe(1);
  db.core.check();
});

test("values are saved in Redis's module format, and refused where their type is missing or older", () => {
  const db = start();
  db.call('NOTE.ADD', 'a', 'one');
  const { value } = readDump(db.callBytes('DUMP', 'a'));
  expect(value.module).toEqual({ name: 'notes-RUS', version: 3 });
  expect(Buffer.from(value.body.view()).toString('hex')).toBe(
    '819e8b5eb3e4544803' + '0201' + '05036f6e65' + '00',
  );
  const rdb = db.snapshot();
  expect([...readRdb(rdb)].filter(({ kind }) => kind === 'key')).toHaveLength(1);
  expect(() => createEngine({ rdb })).toThrow('module type notes-RUS');
  const withType = (changes) => ({ rdb, extensions: [{ name: 'n', types: [{ ...NOTES, ...changes }] }] });
  expect(() => createEngine(withType({ version: 2 }))).toThrow('version 3, above 2');
  expect(() => createEngine(withType({ load: (input) => [input.double()] }))).toThrow(
    'Unsigned where Double',
  );
  expect(() => createEngine(withType({ load: (input) => [input.unsigned()] }))).toThrow('more items');
  expect(() => createEngine(withType({ load: () => JSON.parse('{') }))).toThrow('does not load');
});

test('every kind of item comes back as it was saved', () => {
  const items = { unsigned: 2n ** 64n - 1n, signed: -5, float: 1.5, double: 0.1 };
  const loaded = [];
  const type = {
    ...NOTES,
    save: (_, output) => Object.entries(items).map(([kind, item]) => output[kind](item)),
    load: (input) => loaded.concat(loaded.push(...Object.keys(items).map((kind) => input[kind]()))),
  };
  const set = command('item.set', 'write', (call, [, key]) => call.reply.texts(call.store(key, type, [])));
  const db = start({ extensions: [{ name: 'items', types: [type], commands: [set] }] });
  db.call('ITEM.SET', 'k');
  db.restore(db.snapshot());
  expect(loaded).toEqual(Object.values(items));
});

test('a background save holds the values of its instant', () => {
  const db = start();
  for (let i = 0; i < 500; i++) db.call('NOTE.ADD', `k${i}`, 'before');
  const digest = db.call('DEBUG', 'DIGEST');
  const chunks = [];
  const save = new SlicedSave(db.core, (chunk) => chunks.push(chunk));
  for (let i = 0; i < 500; i++) db.call(i % 2 ? 'NOTE.ADD' : 'NOTE.DEL', `k${i}`, 'after');
  while (!save.step(0));
  expect(start({ rdb: Buffer.concat(chunks) }).call('DEBUG', 'DIGEST')).toBe(digest);
});

test('memory is counted, evicted, compacted and given back', () => {
  const db = start();
  const { heap } = db.core.context;
  const empty = heap.usedBytes;
  for (let i = 0; i < 100; i++) db.call('NOTE.ADD', 'long', 'x');
  db.call('BLOB.SET', 'blob', 'x'.repeat(5000));
  db.call('COPY', 'blob', 'twin');
  db.call('BLOB.SET', 'blob', 'short');
  expect(db.call('MEMORY', 'USAGE', 'long')).toBeGreaterThan(100_000);
  expect(db.call('MEMORY', 'USAGE', 'twin')).toBeGreaterThan(5000);
  db.call('MEMORY', 'PURGE');
  expect([db.describe('twin').layout.passes, db.call('BLOB.GET', 'twin').length]).toEqual([1, 5000]);
  db.call('CONFIG', 'SET', 'maxmemory', empty + 50_000);
  expect(() => db.call('NOTE.ADD', 'more', 'x')).toThrow('OOM');
  db.call('CONFIG', 'SET', 'maxmemory-policy', 'allkeys-random');
  db.call('NOTE.ADD', 'more', 'x');
  expect(db.call('EXISTS', 'long')).toBe(0);
  db.call('FLUSHALL');
  db.call('MEMORY', 'PURGE');
  expect(heap.usedBytes).toBe(empty);
});

test('COMMAND, ACL, WATCH, events and CONFIG know the extension', async () => {
  const db = start();
  expect(db.call('COMMAND', 'INFO', 'note.add')[0].slice(0, 7)).toEqual([
    'note.add',
    -2,
    ['write', 'denyoom', 'module'],
    1,
    1,
    1,
    ['@write', '@slow', '@notes'],
  ]);
  db.call('ACL', 'SETUSER', 'ann', 'on', '+@notes', '-@write', '~a*');
  const dryRun = (...words) => db.call('ACL', 'DRYRUN', 'ann', ...words);
  expect(dryRun('NOTE.GET', 'a')).toBe('OK');
  expect(dryRun('NOTE.GET', 'b')).toContain("the 'b' key");
  expect(dryRun('NOTE.ADD', 'a', 'x')).toContain("the 'note.add' command");
  expect(() => db.call('CONFIG', 'SET', 'note-limit', 10)).toThrow('between 1 and 9');
  db.call('CONFIG', 'SET', 'notify-keyspace-events', 'Kdg', 'note-prefix', 'é');
  expect(db.call('CONFIG', 'GET', 'note-p*')).toEqual(['note-prefix', 'é']);
  const events = [];
  db.subscribe('__keyspace@0__:a', (event) => events.push(event));
  const other = db.connect();
  other.call('WATCH', 'a');
  other.call('MULTI');
  for (const name of ['NOTE.ADD', 'NOTE.GET', 'NOTE.DEL', 'NOTE.DEL']) db.call(name, 'a', 'x');
  expect(other.call('EXEC')).toBe(null);
  await expect.poll(() => events).toEqual(['note.add', 'del']);
});

test('changes reach a replica and the AOF', async () => {
  const dir = mkdtempSync(join(tmpdir(), 'russet-extension-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const primary = await serve({ dir, config: { 'note-prefix': 'at ' } });
  primary.engine.clock.freeze(77);
  primary.engine.call('NOTE.ADD', 'a', 'synced');
  const replica = await serve({ config: { replicaof: `127.0.0.1 ${primary.port}` } });
  await expect.poll(() => replica.engine.call('NOTE.GET', 'a')).toEqual(['synced']);
  primary.engine.call('NOTE.STAMP', 'a');
  expect(() => primary.engine.call('NOTE.REFUSE', 'a')).toThrow('NOTÉ not today');
  primary.engine.call('NOTE.ADD', 'a', 'last');
  const all = ['synced', 'at 77', 'last'];
  await expect.poll(() => replica.engine.call('NOTE.GET', 'a')).toEqual(all);
  expect(primary.engine.call('INFO', 'stats')).toContain('sync_full:1\r');
  expect(() => replica.engine.call('NOTE.ADD', 'a', 'x')).toThrow('READONLY');
  await primary.close();
  expect((await serve({ dir })).engine.call('NOTE.GET', 'a')).toEqual(all);
});

test('mistakes in an extension are named', () => {
  const db = start();
  expect(() => db.call('NOTE.UNFLAGGED', 'a')).toThrow('needs the flag "write"');
  expect(() => db.call('NOTE.SILENT', 'a')).toThrow('wrote no reply');
  expect(db.call('DBSIZE')).toBe(0);
  for (const [parts, complaint] of [
    [{ commands: [command('get', 'readonly')] }, 'Two commands are named get'],
    [{ commands: [command('a b', 'readonly')] }, "which 'a b' is not"],
    [{ commands: [command('x', 'writes')] }, 'Unknown command flag: writes'],
    [{ settings: [{ ...PREFIX, name: 'hz' }] }, 'Two settings are named hz'],
    [{ types: [NOTES, NOTES] }, 'Two types are named notes-RUS'],
    [{ types: [{ ...NOTES, name: 'notes' }] }, 'must be nine'],
  ])
    expect(() => createEngine({ extensions: [{ name: 'x', ...parts }] })).toThrow(complaint);
  expect(() => createEngine().call('NOTE.GET', 'a')).toThrow('unknown command');
});

test("describe gives the layout of each of Redis's types", () => {
  const db = start();
  for (const line of ['SET s abc', 'HSET h a 1', 'RPUSH l a', 'SADD set 1', 'ZADD z 1 a', 'XADD x 1 a b'])
    db.call(...line.split(' '));
  expect(['s', 'h', 'l', 'set', 'z', 'x', 'none'].map((key) => db.describe(key))).toMatchObject([
    { type: 'string', encoding: 'embstr', bytes: db.call('MEMORY', 'USAGE', 's'), layout: { length: 3 } },
    { type: 'hash', layout: { size: 1, encoding: 'listpack' } },
    { type: 'list', layout: { encoding: 'listpack' } },
    { type: 'set', layout: { size: 1, encoding: 'intset' } },
    { type: 'zset', layout: { encoding: 'listpack' } },
    { type: 'stream', layout: { length: 1 } },
    undefined,
  ]);
});
