// The worker's side of `DumpFile`: one `DumpReader`, whose methods are called by message.
import type { Job } from './origin';
import { DumpReader } from './reader';

/** Without a method, it cancels the call of that number. */
export interface Request {
  id: number;
  method?: keyof DumpReader;
  argument?: unknown;
}

export type Answer = { id: number } & (
  | { done: number; partial: unknown }
  | { result: unknown }
  | { error: string }
);

const REPORT_MILLISECONDS = 500;

const reader = new DumpReader();
const running = new Map<number, AbortController>();

const answer = (message: Answer) => postMessage(message);

addEventListener('message', async ({ data: { id, method, argument } }: MessageEvent<Request>) => {
  if (!method) return running.get(id)?.abort();
  const controller = new AbortController();
  let reportedAt = performance.now();
  const job: Job<unknown> = {
    signal: controller.signal,
    report(done, partial) {
      if (performance.now() < reportedAt + REPORT_MILLISECONDS) return;
      answer({ id, done, partial: partial?.() });
      reportedAt = performance.now();
    },
  };
  running.set(id, controller);
  try {
    answer({ id, result: await reader[method](job, argument as never) });
  } catch (error) {
    answer({ id, error: (error as Error).message });
  }
  running.delete(id);
});
