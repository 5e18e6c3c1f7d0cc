import type { Core } from './core';

/** What an open value, a subscription, a watch or a wait takes of the JavaScript heap, at most. */
const BYTES_PER_KEY = 1000;

/** For a command that keeps objects for each key or channel that it names. Throws `OutOfMemoryError`. */
export function ensureRoomForKeys({ context }: Core, count: number): void {
  context.heap.ensureScratchRoom(count * BYTES_PER_KEY);
}
