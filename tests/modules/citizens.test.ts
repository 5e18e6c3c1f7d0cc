import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SlicedSave } from '@russet/keyspace/host';
import { createEngine, openEngine, startCluster, startServer } from 'russet';
import { describe, expect, onTestFinished, test } from 'vitest';
import { fill, TYPES } from './types';

const config = { 'enable-debug-command': 'yes' };

function closing(resource) {
  onTestFinished(() => resource.close());
  return resource;
}

const start = (options) => closing(createEngine({ config, ...options }));
const digest = (db) => db.call('DEBUG', 'DIGEST');

describe.each(TYPES)('$type', (kind) => {
  const { type, category, add, read, event } = kind;

  test('is a key like any other', () => {
    const db = start();
    fill(db, kind, 'a', 200);
    const contents = db.call(...read('a'));
    db.call('RENAME', 'a', 'b');
    db.call('RESTORE', 'c', 500, db.callBytes('DUMP', 'b'));
    db.call('MOVE', 'b', 1);
    db.call('SWAPDB', 0, 1);
    expect([db.call('TYPE', 'b'), db.describe('b').type]).toEqual([type, type]);
    expect(db.call('SCAN', 0, 'TYPE', type)).toEqual(['0', ['b']]);
    expect(db.call(...read('b'))).toEqual(contents);
    expect(() => db.call('GET', 'b')).toThrow('WRONGTYPE');
    db.call('SELECT', 1);
    expect(db.call(...read('c'))).toEqual(contents);
    db.call(...add('c', 200));
    expect(db.call('PTTL', 'c')).toBeGreaterThan(0);
    db.clock.advance(1000);
    expect(db.call('DBSIZE')).toBe(0);
    db.core.check();
  });

  test('works in transactions and scripts, and is seen by WATCH and subscribers', async () => {
    const [db, plain] = [start({ config: { ...config, 'notify-keyspace-events': 'KA' } }), start()];
    fill(plain, kind, 'k', 3);
    fill(db, kind, 'k', 1);
    const events = [];
    db.subscribe('__keyspace@0__:k', (name) => events.push(name));
    const watcher = db.connect();
    watcher.call('WATCH', 'k');
    watcher.call('MULTI');
    db.call('MULTI');
    db.call(...add('k', 1));
    db.call('EXEC');
    expect(watcher.call('EXEC')).toBe(null);
    const script = 'return redis.call(unpack(ARGV))';
    db.call('EVAL', script, 1, 'k', ...add('k', 2));
    expect(() => db.call('EVAL_RO', script, 1, 'k', ...add('k', 3))).toThrow(
      'Write commands are not allowed',
    );
    expect(db.call('EVAL_RO', script, 1, 'k', ...read('k'))).toEqual(plain.call(...read('k')));
    db.call('DEL', 'k');
    await expect.poll(() => events).toEqual(event ? [event, event, 'del'] : ['del']);
  });

  test('obeys ACL categories and key patterns', () => {
    const db = start();
    db.call('ACL', 'SETUSER', 'owner', `+@${category}`, '~mine');
    db.call('ACL', 'SETUSER', 'reader', '+@all', '-@write', '~*');
    expect(db.call('ACL', 'DRYRUN', 'owner', ...add('mine', 1))).toBe('OK');
    expect(db.call('ACL', 'DRYRUN', 'owner', ...add('other', 1))).toContain("the 'other' key");
    expect(db.call('ACL', 'DRYRUN', 'reader', ...read('k'))).toBe('OK');
    expect(db.call('ACL', 'DRYRUN', 'reader', ...add('k', 1))).toContain('no permissions to run');
  });

  test('is counted, refused past maxmemory, evicted and given back', () => {
    const db = start();
    const { heap } = db.core.context;
    const used = () => db.call('MEMORY', 'PURGE') && heap.usedBytes;
    const empty = used();
    for (let i = 0; i < 20; i++) fill(db, kind, `k${i}`, 100);
    const usage = db.call('MEMORY', 'USAGE', 'k0') * 20;
    expect((used() - empty) / usage).toBeCloseTo(1, 0);
    db.call('CONFIG', 'SET', 'maxmemory', empty + Math.ceil(usage / 2));
    expect(() => db.call(...add('k0', 100))).toThrow('OOM');
    db.call('CONFIG', 'SET', 'maxmemory-policy', 'allkeys-lru');
    db.call('SET', 'text', 'x');
    expect(db.call('DBSIZE')).toBeLessThan(15);
    db.call('FLUSHALL');
    expect(used()).toBe(empty);
  });

  test('is saved in slices as it was when the save began', () => {
    const db = start();
    for (const key of ['kept', 'grown', 'deleted', 'renamed']) fill(db, kind, key, 1000);
    const before = start({ rdb: db.snapshot() });
    const chunks = [];
    const save = new SlicedSave(db.core, (chunk) => chunks.push(chunk), { sliceBytes: 64 });
    db.call('RENAME', 'renamed', 'other');
    for (let i = 1000; !save.step(0); i++) {
      for (const key of ['grown', 'other']) db.call(...add(key, i));
      if (i === 1001) db.call('DEL', 'deleted');
      if (i % 16 === 0) db.call('MEMORY', 'PURGE');
    }
    expect(digest(start({ rdb: Buffer.concat(chunks) }))).toBe(digest(before));
    db.core.check();
  });

  test('is the same on a replica that joined half way, and after a restart from the AOF', async () => {
    const dir = mkdtempSync(join(tmpdir(), 'russet-types-'));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const primary = closing(await startServer({ dir, config }));
    fill(primary.engine, kind, 'k', 500);
    const replica = closing(
      await startServer({ config: { ...config, replicaof: `127.0.0.1 ${primary.port}` } }),
    );
    await expect.poll(() => replica.engine.call('DBSIZE')).toBe(1);
    fill(primary.engine, kind, 'k', 1500, 500);
    const state = (db) => [digest(db), db.call(...read('k'))];
    primary.engine.call('SET', 'done', 1);
    await expect.poll(() => replica.engine.call('DBSIZE')).toBe(2);
    const expected = state(primary.engine);
    expect(state(replica.engine)).toEqual(expected);
    await primary.close();
    const reopened = await openEngine({ dir, config });
    expect(state(reopened)).toEqual(expected);
    await reopened.close();
  });

  test('is routed by its slot, and moves with it', async () => {
    const cluster = closing(await startCluster({ shards: 2 }));
    const [first, second] = cluster.nodes.map(({ engine }) => engine);
    fill(first, kind, 'b', 50);
    const contents = first.call(...read('b'));
    expect(() => second.call(...read('b'))).toThrow('MOVED 3300');
    await cluster.moveSlot('b');
    expect(second.call(...read('b'))).toEqual(contents);
  });

  test('is unknown to Redis 7.4', () => {
    const db = start({ config: { 'redis-version': '7.4' } });
    expect(() => db.call(...kind.create('k'))).toThrow('unknown command');
    expect(db.call('ACL', 'CAT').includes(category)).toBe(category === 'write');
  });
});
