import { FlowProducer, Queue, QueueEvents, Worker } from 'bullmq';
import { expect, test } from 'vitest';
import { closing, serve } from './support';

async function open() {
  const server = await serve();
  const connection = { host: '127.0.0.1', port: server.port };
  const queue = closing(new Queue('jobs', { connection }));
  const events = closing(new QueueEvents('jobs', { connection, lastEventId: '0' }));
  await events.waitUntilReady();
  const work = (processor, options = {}) =>
    closing(new Worker('jobs', processor, { connection, ...options }));
  const finished = (job) => job.waitUntilFinished(events);
  return { server, connection, queue, events, work, finished };
}

test('jobs run by priority', async () => {
  const { queue, work, finished } = await open();
  const jobs = await queue.addBulk(
    [7, 2_097_151, 1, 3].map((priority) => ({ name: `p${priority}`, opts: { priority } })),
  );
  const order = [];
  work(async ({ name }) => order.push(name));
  await Promise.all(jobs.map(finished));
  expect(order).toEqual(['p1', 'p3', 'p7', 'p2097151']);
});

test('a delayed job waits for its time', async () => {
  const { queue, work, finished } = await open();
  work(async ({ timestamp }) => Date.now() - timestamp);
  const later = await queue.add('later', {}, { delay: 3_600_000 });
  expect(await finished(await queue.add('soon', {}, { delay: 200 }))).toBeGreaterThanOrEqual(200);
  expect(await later.getState()).toBe('delayed');
  await later.promote();
  expect(await finished(later)).toBeLessThan(3_600_000);
});

test('a failing job is retried until its attempts are spent', async () => {
  const { queue, work, finished } = await open();
  work(async ({ attemptsMade, data }) => {
    if (attemptsMade < data.failures) throw new Error(`failure ${attemptsMade + 1}`);
    return attemptsMade;
  });
  const options = { attempts: 3, backoff: { type: 'exponential', delay: 10 } };
  expect(await finished(await queue.add('flaky', { failures: 2 }, options))).toBe(2);
  await expect(finished(await queue.add('broken', { failures: 9 }, options))).rejects.toThrow('failure 3');
  expect(await queue.getJobCounts('completed', 'failed')).toEqual({ completed: 1, failed: 1 });
});

test("a flow's parents get their children's results", async () => {
  const { connection, work, finished } = await open();
  work(async (job) =>
    Object.values(await job.getChildrenValues()).reduce((sum, value) => sum + value, job.data.n),
  );
  const node = (n, ...children) => ({ name: 'sum', queueName: 'jobs', data: { n }, children });
  const flow = await closing(new FlowProducer({ connection })).add(node(1, node(20, node(300)), node(4000)));
  expect(await finished(flow.job)).toBe(4321);
});

test("events tell a job's life", async () => {
  const { queue, events, work, finished } = await open();
  const story = [];
  for (const name of ['added', 'waiting', 'active', 'progress', 'completed'])
    events.on(name, () => story.push(name));
  work(async (job) => {
    await job.updateProgress(50);
    return { echo: job.data };
  });
  expect(await finished(await queue.add('echo', { text: 'naïve 🍎' }))).toEqual({
    echo: { text: 'naïve 🍎' },
  });
  await expect.poll(() => story).toEqual(['added', 'waiting', 'active', 'progress', 'completed']);
});

test('a scheduler repeats a job', async () => {
  const { queue, work } = await open();
  work(async () => {});
  await queue.upsertJobScheduler('tick', { every: 50, limit: 3 });
  await expect.poll(() => queue.getCompletedCount()).toBe(3);
});

test('concurrent workers run each job once', async () => {
  const { queue, work } = await open();
  const seen = [];
  for (let i = 0; i < 2; i++) work(async ({ data }) => void seen.push(data.i), { concurrency: 8 });
  const numbers = Array.from({ length: 300 }, (_, i) => i);
  await queue.addBulk(numbers.map((i) => ({ name: 'count', data: { i } })));
  await expect.poll(() => queue.getCompletedCount()).toBe(300);
  expect(seen.sort((a, b) => a - b)).toEqual(numbers);
});

test('a worker carries on after a restart', async () => {
  const { server, queue, events, work, finished } = await open();
  const worker = work(async ({ name }) => name);
  for (const emitter of [queue, events, worker]) emitter.on('error', () => {});
  expect(await finished(await queue.add('before', {}))).toBe('before');
  await server.faults.restart();
  expect(await finished(await queue.add('after', {}))).toBe('after');
});
