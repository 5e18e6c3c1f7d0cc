export interface Syncable {
  sync(): void;
  syncInBackground(): Promise<void>;
}

/** Work on files that yields whatever must be on the disk before it goes on, so that it can be run in either way. */
export type Steps<Result = void> = Generator<Syncable, Result, void>;

export function runNow(steps: Steps): void {
  for (const each of steps) each.sync();
}

/** No step runs after a cancellation. */
export async function runInBackground(steps: Steps, cancellation: AbortSignal): Promise<void> {
  cancellation.throwIfAborted();
  for (const each of steps) {
    await each.syncInBackground();
    cancellation.throwIfAborted();
  }
}
