import { startCluster } from '@russet/server';
import { onTestFinished } from 'vitest';
import { RawConnection } from '../support';

export const HOST = '127.0.0.1';

/** With two shards, the first has the slots of `b` (3300) and `c` (7365), and the second that of `a` (15495). */
export async function twoShards(options = {}) {
  const cluster = await startCluster({ shards: 2, ...options });
  onTestFinished(() => cluster.close());
  return cluster;
}

/** A connection that takes a command as one line, and gives its raw reply with spaces for line ends. */
export async function wire({ port }) {
  const connection = await RawConnection.open(port);
  onTestFinished(() => connection.close());
  const next = async () => (await connection.next()).raw.trim().replaceAll('\r\n', ' ');
  const send = (line) => connection.send([typeof line === 'string' ? line.split(' ') : line]);
  const say = async (...lines) => {
    const replies = [];
    for (const line of lines) {
      send(line);
      replies.push(await next());
    }
    return replies.join(' | ');
  };
  return { send, next, say };
}

export const moved = (slot, { port }) => `-MOVED ${slot} ${HOST}:${port}`;
export const ask = (slot, { port }) => `-ASK ${slot} ${HOST}:${port}`;

export function blockedClients(node) {
  return Number(/blocked_clients:(\d+)/.exec(node.engine.call('INFO', 'clients'))[1]);
}
