import { once } from 'node:events';
import { engineOf } from 'russet/ioredis';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { startReminders } from './reminders.js';

vi.mock('ioredis', () => import('russet/ioredis'));

const MINUTE = 60_000;
const url = 'redis://localhost:6379';
let send;
let reminders;

beforeEach(async () => {
  vi.useFakeTimers();
  send = vi.fn();
  reminders = startReminders(send, url);
  await reminders.worker.waitUntilReady();
});

afterEach(async () => {
  await reminders.close();
  engineOf(url).call('FLUSHALL');
  vi.useRealTimers();
});

test('a reminder waits until it is due', async () => {
  await reminders.remind('ann', 'Stand up', 30 * MINUTE);
  await vi.advanceTimersByTimeAsync(29 * MINUTE);
  expect(send).not.toHaveBeenCalled();

  await Promise.all([once(reminders.worker, 'completed'), vi.advanceTimersByTimeAsync(2 * MINUTE)]);
  expect(send.mock.calls).toEqual([[{ to: 'ann', text: 'Stand up' }]]);
});

test('a reminder that fails is sent again a minute later', async () => {
  send.mockRejectedValueOnce(new Error('The mail server is down'));
  const [, job] = await Promise.all([once(reminders.worker, 'failed'), reminders.remind('bob', 'Sit down')]);
  expect(await job.getState()).toBe('delayed');

  await Promise.all([once(reminders.worker, 'completed'), vi.advanceTimersByTimeAsync(2 * MINUTE)]);
  expect(send).toHaveBeenCalledTimes(2);
});
