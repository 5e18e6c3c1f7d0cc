import { openEngine } from '@russet/storage/opfs';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { FakeOpfs } from './fake-opfs';
import { read } from './support';

afterEach(() => vi.unstubAllGlobals());

/** Makes this a worker or a page with that OPFS, and no other opener. Returns what fires an event at it. */
function become(place, opfs) {
  const events = new EventTarget();
  const method = place === 'worker' ? 'createSyncAccessHandle' : 'createWritable';
  vi.stubGlobal('FileSystemFileHandle', { prototype: { [method]: true } });
  vi.stubGlobal('navigator', {
    storage: { getDirectory: async () => opfs },
    locks: { request: async (_name, _options, hold) => hold() },
  });
  for (const name of ['addEventListener', 'removeEventListener'])
    vi.stubGlobal(name, events[name].bind(events));
  return (type) => events.dispatchEvent(new Event(type));
}

async function open(place, opfs, config = {}) {
  const fire = become(place, opfs);
  const db = await openEngine({ dir: 'data', config });
  onTestFinished(() => db.close().catch(() => {}));
  return Object.assign(db, { fire });
}

const afterKill = (opfs) => open('worker', new FakeOpfs(opfs.disk.afterKill()));
const noise = (length) => crypto.getRandomValues(new Uint8Array(length));
const until = (db, line) => expect.poll(() => db.call('INFO', 'persistence'), { interval: 5 }).toMatch(line);

describe.for(['worker', 'page'])('in a %s', (place) => {
  test('a full quota refuses writes, keeps those that have run, and recovers', async () => {
    const opfs = new FakeOpfs();
    const db = await open(place, opfs);
    opfs.quota = opfs.usage;
    await expect(async () => db.call('SET', 'a', '1') && db.flush()).rejects.toThrow('QuotaExceededError');
    expect(() => db.call('SET', 'b', '1')).toThrow(/^MISCONF .*QuotaExceededError/);
    await until(db, 'aof_last_write_status:err');
    opfs.quota *= 10;
    await until(db, 'aof_last_write_status:ok');
    expect((await afterKill(opfs)).call('MGET', 'a', 'b')).toEqual(['1', null]);
  });

  test('a rewrite that finds no room fails alone, and the data opens on a full quota', async () => {
    const opfs = new FakeOpfs();
    const db = await open(place, opfs);
    for (let i = 0; i < 20; i++) db.call('SET', i, noise(60_000));
    await db.flush();
    opfs.quota = opfs.usage + 600_000;
    db.call('BGREWRITEAOF');
    await until(db, 'aof_last_bgrewrite_status:err');
    db.call('SET', 'later', '1');
    await db.close();
    opfs.quota = 0;
    expect((await open(place, opfs)).call('DBSIZE')).toBe(21);
  });

  test('rewrites keep the files bounded, however short each visit is', async () => {
    const opfs = new FakeOpfs();
    for (let visit = 0; visit < 30; visit++) {
      const db = await open(place, opfs, { 'auto-aof-rewrite-min-size': '50kb' });
      db.call('SET', 'k', noise(10_000));
      await until(db, 'aof_rewrite_in_progress:0');
      await db.close();
      expect(opfs.usage).toBeLessThan(75_000);
      expect(opfs.names.length).toBeLessThan(25);
    }
  });

  test('an opener waits for handles that outlast their lock', async () => {
    const opfs = new FakeOpfs();
    setTimeout(opfs.hold('/table-1'), 50);
    expect((await open(place, opfs)).call('PING')).toBe('PONG');
  });
});

test('a page stores a write by itself, and at once at pagehide', async () => {
  const opfs = new FakeOpfs();
  const db = await open('page', opfs);
  const isStored = (text) => opfs.names.some((name) => read(opfs.disk, `/${name}`).includes(text));
  db.call('SET', 'a', 'first');
  await expect.poll(() => isStored('first'), { interval: 5 }).toBe(true);
  db.call('SET', 'a', 'second');
  db.fire('pagehide');
  await new Promise(setImmediate);
  expect((await afterKill(opfs)).call('GET', 'a')).toBe('second');
});

test('a dir outside OPFS, or a browser without it, is refused', async () => {
  for (const dir of ['/', '.', '../data'])
    await expect(openEngine({ dir })).rejects.toThrow('must name a folder');
  await expect(openEngine({ dir: 'data' })).rejects.toThrow('needs OPFS and Web Locks');
});
