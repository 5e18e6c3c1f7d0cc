import { copyBytes, wordAddressable } from '@russet/bytes/internals';
import { Session } from '@russet/keyspace/host';
import type { Connection } from './connection';

const CAPACITY = 16 * 1024;
/** A longer read is a pipeline or a large value, which gains nothing from company. */
const MAX_HELD_BYTES = 1024;

/**
 * Holds the short reads of one turn of the event loop, and runs them together at its end, when their replies would leave
 * anyway. Their cache misses then overlap, and no system call comes between two commands to cool the processor's caches.
 */
export class Inbox {
  private readonly bytes = wordAddressable(CAPACITY);
  private length = 0;
  private connections: Connection[] = [];

  /** Requests run in the order in which they were read. */
  take(connection: Connection, bytes: Uint8Array, length: number): void {
    if (length > MAX_HELD_BYTES || this.length + length > CAPACITY) this.run();
    if (length > MAX_HELD_BYTES) {
      connection.session.receive(bytes, 0, length);
      connection.runReceived();
      return;
    }
    const start = this.length;
    this.length = copyBytes(bytes, 0, length, this.bytes, start);
    connection.session.receive(this.bytes, start, this.length);
    this.connections.push(connection);
  }

  run(): void {
    const { connections } = this;
    if (connections.length === 0) return;
    this.connections = [];
    this.length = 0;
    if (connections.length > 1) Session.lookAheadTogether(connections, this.bytes);
    for (const connection of connections) connection.runReceived();
  }
}
