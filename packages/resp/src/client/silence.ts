import type { Socket } from 'node:net';

/** Enough for a server in this same process to read, answer and be heard. */
const LAST_TURNS = 4;

/**
 * Calls `giveUp` when the socket's timeout passes while `isWaiting`. If this process was busy meanwhile, the timer
 * runs before the socket is read, so the peer first gets a few turns of the event loop. Returns what ends the watch.
 */
export function onSilence(socket: Socket, isWaiting: () => boolean, giveUp: () => void): () => void {
  const { timeout = 0 } = socket;
  let turns = 0;
  let traffic = 0;
  const look = () => {
    const before = traffic;
    traffic = socket.bytesRead + socket.bytesWritten;
    if (turns > 0 && traffic !== before) {
      turns = 0;
      socket.setTimeout(timeout);
    } else if (isWaiting()) {
      // The socket's own timer is one that no test runner can fake.
      if (turns++ < LAST_TURNS) socket.setTimeout(1);
      else giveUp();
    }
  };
  socket.on('timeout', look);
  return () => socket.off('timeout', look).setTimeout(timeout);
}
