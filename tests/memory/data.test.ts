import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { embedded, launch, removeBundles, SHORTAGE, serve } from './small-heap';

afterAll(removeBundles);

const LONG = "string.rep('x', 70)";
const GROUP = "if i == 0 then c('XGROUP', 'CREATE', 's', 'g', 0, 'MKSTREAM') end";
const STREAM_WITH_GROUP = "c('XADD', i, '*', 'a', 1) c('XGROUP', 'CREATE', i, 'g', 0)";

/** Each way in which data becomes JavaScript objects, as a step of a script. */
const GROWTH = {
  'streams with groups': STREAM_WITH_GROUP,
  groups: "c('XGROUP', 'CREATE', 's', i, 0, 'MKSTREAM')",
  'consumers made by XREADGROUP': `${GROUP} c('XREADGROUP', 'GROUP', 'g', i, 'STREAMS', 's', '>')`,
  'idempotency producers': "c('XADD', 's', 'IDMP', i, 'key', '*', 'a', 1)",
  'hashes with deadlines': `c('HSETEX', i, 'EX', 9999, 'FIELDS', 1, 'f', ${LONG})`,
  quicklists: "c('RPUSH', i, 'a', 'b')",
  'quicklist nodes': "c('RPUSH', 'l', i)",
};
const FLAGS = [
  '--list-max-listpack-size',
  '1',
  '--stream-idmp-duration',
  '9999',
  '--enable-debug-command',
  'yes',
];
const NO_DELAY = ['--repl-diskless-sync-delay', '0'];

test.each(Object.entries(GROWTH))(
  '%s are refused in time to save, restart and replicate',
  async (_, step) => {
    const server = await serve({ flags: [...FLAGS, ...NO_DELAY] });
    // One script gets further than any series of commands.
    expect(await server.repeat(0, 1e7, step)).toMatch(SHORTAGE);
    expect(await server.call('SET', 'k', 'v')).toMatch(SHORTAGE);
    const contents = async ({ call, info }) => [
      await call('DBSIZE'),
      Math.round((await info('used_memory_objects')) / 2e5),
    ];
    const [keys, objects] = await contents(server);
    const whole = [keys, expect.toSatisfy((other) => Math.abs(other - objects) <= 1)];
    expect(objects * 2e5).toBeGreaterThan(10e6);

    const replica = await serve({ flags: FLAGS });
    for (const syncs of ['1', '2']) {
      await replica.call('REPLICAOF', '127.0.0.1', server.port);
      await expect.poll(() => replica.info('master_link_status')).toBe('up');
      await expect.poll(() => contents(replica)).toEqual(whole);
      expect(await server.info('sync_full')).toBe(syncs);
      await replica.call('REPLICAOF', 'NO', 'ONE');
    }
    await server.kill();

    const replayed = await serve({ folder: server.folder, flags: FLAGS });
    expect(await contents(replayed)).toEqual(whole);
    for (const command of ['BGSAVE', 'BGREWRITEAOF']) {
      expect(await replayed.call(command)).toMatch(/^\+Background/);
      await replayed.saved();
    }
    expect([await replayed.info('rdb_last_bgsave_status'), await replayed.info('aof_rewrites')]).toEqual([
      'ok',
      '1',
    ]);
    await replayed.kill();

    const loaded = await serve({ folder: server.folder, flags: FLAGS });
    expect(await contents(loaded)).toEqual(whole);
    expect([await loaded.call('FLUSHALL'), await loaded.call('SET', 'k', 'v')]).toEqual([
      '+OK\r\n',
      '+OK\r\n',
    ]);
  },
);

test('a transaction, a copy and a payload that do not fit are refused', async () => {
  const { call, connection, repeat, info } = await serve({ flags: ['--save', ''] });
  await repeat(0, 33_000, `${GROUP} c('XGROUP', 'CREATECONSUMER', 's', 'g', i)`);
  const before = await info('used_memory');
  const payload = (await call('DUMP', 's')).replace(/^.*\r\n/, '').slice(0, -2);
  expect(await call('COPY', 's', 'other')).toMatch(SHORTAGE);
  expect(await call('RESTORE', 'other', 0, payload)).toMatch(SHORTAGE);
  await expect.poll(() => info('used_memory')).toBe(before);

  const adds = Array.from({ length: 100_000 }, (_, i) => ['XADD', i, '1-1', 'a', 1]);
  connection.send([['MULTI'], ...adds]);
  for (let i = 0; i <= adds.length; i++) await connection.next();
  expect(await call('EXEC')).toMatch(SHORTAGE);
  expect(await call('DEL', 's')).toBe(':1\r\n');
  expect(await call('XADD', 'new', '1-1', 'a', 1)).toBe('$3\r\n1-1\r\n');
});

test('scripts that begin by deleting are refused whole, never half way', async () => {
  const { call, repeat } = await serve({ flags: ['--save', ''] });
  await call('RPUSH', 'jobs', ...Array(1000).fill('job'));
  let done = 0;
  const script = `if i % 100 == 0 then c('LPOP', 'jobs') end ${STREAM_WITH_GROUP}`;
  while (!SHORTAGE.test(await repeat(done * 100, done * 100 + 100, script))) done++;
  expect([await call('LLEN', 'jobs'), await call('DBSIZE')]).toEqual([
    `:${1000 - done}\r\n`,
    `:${done * 100 + 1}\r\n`,
  ]);
});

test('commands that run when memory is short make no more objects, and the rest of their work goes on', async () => {
  const { call, repeat } = await serve({ flags: ['--save', ''] });
  await repeat(0, 1, `${GROUP} c('XADD', 's', '1-1', 'a', 1) c('XGROUP', 'CREATECONSUMER', 's', 'g', 'old')`);
  await repeat(0, 1, `c('HSET', 'h', 'f', ${LONG})`);
  await repeat(0, 1e6, STREAM_WITH_GROUP);
  for (const line of [
    'XREADGROUP GROUP g new STREAMS s >',
    'XCLAIM s g new 0 1-1',
    'XAUTOCLAIM s g new 0 0',
    'HEXPIRE h 99 FIELDS 1 f',
    'HGETEX h EX 99 FIELDS 1 f',
  ]) {
    expect(await call(...line.split(' ')), line).toMatch(SHORTAGE);
  }
  expect(await call(...'XREADGROUP GROUP g old STREAMS s >'.split(' '))).toContain('1-1');
  expect(await call('XACK', 's', 'g', '1-1')).toBe(':1\r\n');
});

test.each([
  ['allkeys-lru', '0'],
  ['allkeys-random', '10gb'],
  ['volatile-ttl', '0'],
])('%s with maxmemory %s evicts only keys that free objects', async (policy, limit) => {
  const { call, repeat, info } = await serve({
    flags: ['--maxmemory-policy', policy, '--maxmemory', limit, '--save', ''],
  });
  await repeat(0, 20_000, "c('SET', 'string' .. i, i, 'EX', 9000)");
  for (let i = 0; i < 40_000; i += 100)
    expect(await repeat(i, i + 100, `${STREAM_WITH_GROUP} c('EXPIRE', i, 9999)`)).toBe('$-1\r\n');
  expect(Number(await info('evicted_keys'))).toBeGreaterThan(30_000);
  expect(await call('EVAL', "return #redis.call('KEYS', 'string*')", 0)).toBe(':20000\r\n');
});

test('a volatile policy refuses when no key with a deadline has objects', async () => {
  const { call, repeat, info } = await serve({ flags: ['--maxmemory-policy', 'volatile-lru', '--save', ''] });
  await repeat(0, 5000, "c('SET', 'string' .. i, i, 'EX', 9000)");
  expect(await repeat(0, 1e6, STREAM_WITH_GROUP)).toMatch(SHORTAGE);
  expect([await call('SET', 'k', 'v'), await info('evicted_keys')]).toEqual([
    expect.stringMatching(SHORTAGE),
    '0',
  ]);
});

test('a file or a primary that is too large for the heap gets a clear error', async () => {
  const primary = await serve({ heapMb: 256, flags: NO_DELAY });
  expect(await primary.repeat(0, 50_000, STREAM_WITH_GROUP)).toBe('$-1\r\n');
  const replica = await serve();
  await replica.call('SET', 'old', 'data');
  await replica.call('REPLICAOF', '127.0.0.1', primary.port);
  await expect.poll(replica.output).toMatch(SHORTAGE);
  expect(await replica.call('GET', 'old')).toBe('$4\r\ndata\r\n');
  await replica.kill();
  await primary.saved();
  await primary.call('SAVE');
  await primary.kill();

  const { folder } = primary;
  const files = () => readdirSync(folder, { recursive: true }).filter((name) => /\.(rdb|aof)$/.test(name));
  const contents = () => files().map((name) => readFileSync(join(folder, name), 'latin1'));
  const before = contents();
  for (const flags of [[], ['--appendonly', 'no']]) {
    const { finished } = await launch({ folder, flags });
    expect(await finished).toEqual({ code: 1, output: expect.stringMatching(SHORTAGE) });
  }
  expect(contents().every((text, i) => text === before[i])).toBe(true);
  // Too large to add to, but not to load.
  const tight = await serve({ folder, heapMb: 128 });
  expect([await tight.call('DBSIZE'), await tight.call('SET', 'k', 'v')]).toEqual([
    ':50000\r\n',
    expect.stringMatching(SHORTAGE),
  ]);
});

test.each(['createEngine', 'startServer'])(
  '%s keeps within the heap, and restores its own snapshot',
  async (entry) => {
    const { refusal, sizes } = await embedded(async (russet, entry) => {
      const server = entry === 'startServer' ? await russet.startServer() : undefined;
      const engine = server?.engine ?? russet.createEngine();
      try {
        for (let i = 0; ; i++) engine.call('XGROUP', 'CREATE', i, 'g', 0, 'MKSTREAM');
      } catch ({ message }) {
        const sizes = [engine.call('DBSIZE')];
        const rdb = engine.snapshot();
        for (let i = 0; i < 5; i++) engine.restore(rdb);
        sizes.push(engine.call('DBSIZE'));
        await server?.close();
        return { refusal: message, sizes };
      }
    }, entry);
    expect([refusal, sizes[1]]).toEqual([expect.stringMatching(SHORTAGE), sizes[0]]);
  },
);

test('values over 16 KB count', async () => {
  const { refusal, count } = await embedded(
    ({ createEngine }) => {
      const engine = createEngine();
      try {
        for (let i = 0; ; i++) engine.call('SETRANGE', i, 16_400, 'x');
      } catch ({ message }) {
        return { refusal: message, count: engine.call('DBSIZE') };
      }
    },
    undefined,
    24,
  );
  expect([refusal, count > 10_000]).toEqual([expect.stringMatching(SHORTAGE), true]);
});

test("garbage does not move the limit, nor does the application's own data stop a small engine", async () => {
  const { counts, small } = await embedded(
    ({ createEngine }) => {
      const megabyte = () => new Array(2 ** 17).fill(0.5);
      const counts = [0, 10].map((garbage) => {
        const engine = createEngine();
        try {
          for (let i = 0, kept = []; ; i++) {
            if (i % 20 === 0) kept = [megabyte(), ...kept].slice(0, garbage);
            engine.call('XADD', i, '1-1', 'a', 1);
          }
        } catch {
          const count = engine.call('DBSIZE');
          engine.call('FLUSHALL');
          return count;
        }
      });
      const ballast = Array.from({ length: 99 }, megabyte);
      const engine = createEngine();
      for (let i = 0; i < 5000; i++) engine.call('XADD', i, '1-1', 'a', 1);
      return { counts, small: [engine.call('DBSIZE'), ballast.length] };
    },
    undefined,
    128,
  );
  expect([counts[1], small[0]]).toEqual([counts[0], 5000]);
});

test('engines that fill a heap together are refused, and go on when it has emptied', async () => {
  const { refusals, later } = await embedded(
    async ({ createEngine }) => {
      const engines = [0, 1, 2, 3, 4].map(() => createEngine());
      const refusals = new Map();
      for (let i = 0; refusals.size < engines.length; i++) {
        for (const engine of engines) {
          try {
            engine.call('XADD', i, '1-1', 'a', 1);
          } catch ({ message }) {
            refusals.set(engine, message);
          }
        }
      }
      for (const engine of engines.slice(1)) engine.call('FLUSHALL');
      for (;;) {
        try {
          return { refusals: [...refusals.values()], later: engines[0].call('SET', 'k', 'v') };
        } catch {
          await new Promise((resolve) => setTimeout(resolve, 100));
        }
      }
    },
    undefined,
    128,
  );
  expect([refusals, later]).toEqual([Array(5).fill(expect.stringMatching(SHORTAGE)), 'OK']);
});
