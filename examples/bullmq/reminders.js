import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';

/** Sends each reminder when it is due, and tries again if that fails. */
export function startReminders(send, url = process.env.REDIS_URL) {
  const connection = new Redis(url, { maxRetriesPerRequest: null });
  const queue = new Queue('reminders', { connection });
  const worker = new Worker('reminders', (job) => send(job.data), { connection });
  return {
    worker,
    remind: (to, text, delay = 0) =>
      queue.add('reminder', { to, text }, { delay, attempts: 3, backoff: 60_000 }),
    async close() {
      await Promise.all([worker.close(), queue.close()]);
      await connection.quit();
    },
  };
}
