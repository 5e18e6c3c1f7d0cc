import { cpSync } from 'node:fs';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort, REDIS_SERVER, startRedis } from '../support/real-redis';
import { Project } from './project';

/** A port where a connection is a fault. */
async function trap() {
  let connections = 0;
  const listener = createServer((socket) => {
    connections++;
    socket.destroy();
  });
  await new Promise((resolve) => listener.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    listener.close();
    expect(connections).toBe(0);
  });
  return listener.address().port;
}

const HEADERS = {
  vitest: `
    import { Queue, QueueEvents, Worker } from 'bullmq';
    import Redis, { Redis as Named, ReplyError } from 'ioredis';
    import { engineOf } from 'russet/ioredis';
    import { afterEach, expect, test, vi } from 'vitest';
    const runner = vi;
    vi.mock('ioredis', () => import('russet/ioredis'));`,
  jest: `
    jest.mock('ioredis', () => require('russet/ioredis'));
    const { Queue, QueueEvents, Worker } = require('bullmq');
    const Redis = require('ioredis');
    const { Redis: Named, ReplyError } = require('ioredis');
    const { engineOf } = require('russet/ioredis');
    const runner = jest;`,
};

const suite = (port) => `
  const address = { host: '127.0.0.1', port: ${port} };
  const next = (emitter, name) => new Promise((resolve) => emitter.once(name, resolve));
  afterEach(() => {
    engineOf(address).call('FLUSHALL');
    runner.useRealTimers();
  });

  test('a client under fake timers', async () => {
    runner.useFakeTimers();
    const data = { user: { name: 'ann' }, tags: new Set(['a']), bytes: Buffer.of(255) };
    const redis = new Redis({ ...address, password: 'secret', data, enableAutoPipelining: true });
    await next(redis, 'ready');
    expect(await redis.hgetall('user')).toStrictEqual({ name: 'ann' });
    expect(await redis.multi().smembers('tags').exec()).toStrictEqual([[null, ['a']]]);
    expect((await redis.getBuffer('bytes'))[0]).toBe(255);
    await expect(redis.get('tags')).rejects.toBeInstanceOf(ReplyError);
    const other = new Named('rediss://localhost:${port}');
    await redis.set('session', 'ann', 'EX', 60);
    runner.advanceTimersByTime(61000);
    expect(await other.get('session')).toBe(null);
    await other.subscribe('news');
    await Promise.all([next(other, 'message'), redis.publish('news', 'hello')]);
    await Promise.all([next(redis, 'end'), redis.quit(), next(other, 'end'), other.disconnect()]);
    expect(runner.getTimerCount()).toBe(0);
  });

  test.each(['real', 'fake'])('BullMQ, making its own clients, under %s timers', async (timers) => {
    if (timers === 'fake') runner.useFakeTimers();
    const options = { connection: address };
    const queue = new Queue('sums', options);
    const events = new QueueEvents('sums', options);
    const worker = new Worker('sums', async ({ data }) => data.a + data.b, options);
    await Promise.all([events.waitUntilReady(), worker.waitUntilReady()]);
    expect(await (await queue.add('now', { a: 1, b: 2 })).waitUntilFinished(events)).toBe(3);
    const job = await queue.add('later', { a: 3, b: 4 }, { delay: timers === 'fake' ? 600000 : 50 });
    if (timers === 'fake') {
      await runner.advanceTimersByTimeAsync(599000);
      expect(await job.getState()).toBe('delayed');
      await runner.advanceTimersByTimeAsync(2000);
    }
    expect(await job.waitUntilFinished(events)).toBe(7);
    expect(engineOf(address).call('ZCARD', 'bull:sums:completed')).toBe(2);
    await Promise.all([worker.close(), events.close(), queue.close()]);
  });`;

describe.each([5, 6])('with ioredis %i', (ioredis) => {
  test.each([
    ['vitest', 'mjs', ['run', '--no-file-parallelism', '--reporter=default', '--reporter=json']],
    ['jest', 'cjs', ['--runInBand', '--json']],
  ])('the mock works in %s, in Node and jsdom', async (runner, extension, flags) => {
    const project = Project.withRusset({ ioredis });
    // Under jsdom, jest would take this dependency of BullMQ's as an ES module.
    const moduleNameMapper = { '^msgpackr$': '<rootDir>/node_modules/msgpackr/dist/node.cjs' };
    project.write('jest.config.json', JSON.stringify({ moduleNameMapper }));
    const text = HEADERS[runner] + suite(await trap());
    project.write(`node.test.${extension}`, text);
    project.write(`dom.test.${extension}`, `/** @${runner}-environment jsdom */${text}`);
    await project.run('npx', runner, ...flags, '--outputFile=report.json');
    expect(JSON.parse(project.read('report.json'))).toMatchObject({ numPassedTests: 6, numFailedTests: 0 });
  });

  test("russet/ioredis/register reaches BullMQ's own copy with no mock, and leaves no handle", async () => {
    const project = Project.withRusset({ ioredis });
    cpSync(project.path('node_modules/ioredis'), project.path('node_modules/bullmq/node_modules/ioredis'), {
      recursive: true,
    });
    const port = await trap();
    const app = project.write(
      'app.mjs',
      `import { Queue } from 'bullmq';
      import { Cluster } from 'ioredis';
      import { engineOf } from 'russet/ioredis';
      await new Queue('mail', { connection: { port: ${port} } }).add('send', {});
      console.log(engineOf(${port}).call('LLEN', 'bull:mail:wait'));
      try { new Cluster([${port}]); } catch (error) { console.log(error.message); }`,
    );
    expect(await project.run('node', '--import', 'russet/ioredis/register', app)).toMatch(
      /^1\n.*cannot take over this Cluster/,
    );
  });
});

test('the types take data, and lead to the clock', async () => {
  const project = Project.withRusset();
  const code = `
    import { Redis as Real } from 'ioredis';
    import { Cluster, engineOf, Redis, type RedisOptions } from 'russet/ioredis';
    const options: RedisOptions = { data: { k: 1, tags: new Set(['a']) } };
    const redis: Real = new Redis(options);
    const own: Redis = new Real({ data: { k: ['a'] } });
    engineOf(redis).clock.advance(1);
    const value: Promise<string | null> = new Cluster([6379]).get('k');
    // @ts-expect-error
    new Redis({ data: { k: Symbol() } });
    // @ts-expect-error
    engineOf(own).clock.rewind();`;
  const files = ['esm.mts', 'cjs.cts'].map((name) => project.write(name, code));
  const flags = '--noEmit --strict --skipLibCheck --module nodenext --types node'.split(' ');
  expect(await project.run('npx', 'tsc', ...flags, ...files)).toBe('');
});

test('the BullMQ example passes its tests, and starts', async () => {
  const project = Project.withRusset({ from: 'examples/bullmq' });
  expect(await project.run('npm', 'test', '--', '--no-color')).toMatch(/Tests +2 passed/);
  expect(await project.run('npm', 'start', '--silent')).toBe('To ann: The kettle has boiled');
  const print = ['node', '-p', 'process.env.REDIS_URL'];
  expect(await project.run('npx', 'russet-server', '--', ...print)).toMatch(/^redis:\/\/127.0.0.1:\d+$/);
});

test.runIf(REDIS_SERVER)('russet rdb push fills a cluster with ioredis 5', async () => {
  const flags = ['--cluster-enabled', 'yes', '--cluster-announce-ip', '127.0.0.1', '--cluster-port'];
  const node = await startRedis([...flags, `${await freePort()}`]);
  onTestFinished(() => node.close());
  const project = Project.withRusset({ ioredis: 5 });
  const prepare = project.write(
    'prepare.mjs',
    `import { writeFileSync } from 'node:fs';
    import { Redis } from 'ioredis';
    import { createEngine } from 'russet';
    const db = createEngine();
    db.call('MSET', 'a', 1, 'b', 2);
    writeFileSync('two.rdb', db.snapshot());
    const redis = new Redis(${node.port}, '127.0.0.1');
    await redis.cluster('ADDSLOTSRANGE', 0, 16383);
    while (!(await redis.cluster('INFO')).includes('state:ok')) await new Promise((done) => setTimeout(done, 100));
    redis.disconnect();`,
  );
  await project.run('node', prepare);
  expect(await project.run('npx', 'russet', 'rdb', 'push', 'two.rdb', '-p', `${node.port}`)).toBe(
    'Pushed 2 keys',
  );
});
