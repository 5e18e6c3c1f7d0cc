import type { Slice } from '@russet/bytes';
import type { Command } from '../catalog/command';
import type { Database } from '../data/database';
import type { Entry } from '../data/entry';
import type { KeyTable } from '../data/key-table';
import type { Refusal } from '../features/acl/users';
import type { Client } from './client';

/** An event that costs one comparison while nobody listens. Features listen only while they are in use. */
export class Hook<A = void, B = void, C = void> {
  private listeners: readonly ((a: A, b: B, c: C) => void)[] = [];

  get isIdle(): boolean {
    return this.listeners.length === 0;
  }

  /** Adds or removes a listener. Doing either twice is harmless. */
  listen(listener: (a: A, b: B, c: C) => void, isOn = true): void {
    if (this.listeners.includes(listener) === isOn) return;
    this.listeners = isOn
      ? [...this.listeners, listener]
      : this.listeners.filter((other) => other !== listener);
  }

  emit(a: A, b: B, c: C): void {
    const { listeners } = this;
    for (let i = 0; i < listeners.length; i++) listeners[i](a, b, c);
  }
}

export class Hooks {
  readonly keyChanged = new Hook<Database, Slice, 'command' | 'expired' | 'evicted'>();
  /** A look-up by name has found nothing in the table. A listener may fail the command by throwing. */
  readonly keyAbsent = new Hook<Database, Slice>();
  /** For the classes in `Core.wantedEvents`. */
  readonly keyEvent = new Hook<Database, Slice, string>();
  /** Right after `keyEvent`, for the fields of a hash. */
  readonly fieldEvent = new Hook<Database, Slice, { event: string; fields: Slice[] }>();
  /** A value other than a string has arrived whole: by RENAME, MOVE, COPY, RESTORE, a load or a STORE. */
  readonly collectionStored = new Hook<Database, Slice, Entry>();
  /** A value other than a string has been deleted, replaced or moved away. */
  readonly collectionDropped = new Hook<Database, Slice>();
  /** After a flush, a swap or a load; with the table that was there before. */
  readonly tableReplaced = new Hook<Database, KeyTable>();
  /** After FLUSHDB or FLUSHALL, even of nothing. */
  readonly flushed = new Hook();
  readonly commandStarting = new Hook<Client, Command, Slice[]>();
  /** After a command that took `Demand.slowMicroseconds` or more. */
  readonly commandSlow = new Hook<Client, Command, Slice[]>();
  /** After each command, nested ones too, and also when it has blocked. */
  readonly commandExecuted = new Hook<Client, Command, Slice[]>();
  /** After the outermost command or background step, once its effects are in the feed. */
  readonly unitEnded = new Hook();
  /** In a cluster: a channel and a message for the other nodes, and whether it is a shard channel. */
  readonly published = new Hook<Slice, Slice, boolean>();
  readonly transactionEnded = new Hook<Client>();
  /** On RESET, and before `clientClosed`. */
  readonly clientReset = new Hook<Client>();
  readonly clientClosed = new Hook<Client>();
  /** The clock was set or advanced by hand. */
  readonly clockMoved = new Hook();
  /** A round of freeing has ended: a good time for the host to collect garbage. */
  readonly memoryReleased = new Hook();
  readonly accessDenied = new Hook<Refusal>();
  readonly statsReset = new Hook();
  readonly closed = new Hook();
}
