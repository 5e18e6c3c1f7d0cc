import { Slice } from '@russet/bytes';
import type { TypeName } from '@russet/containers/internals';
import { copyArguments } from '../arguments';
import type { Command } from '../catalog/command';
import type { Database } from '../data/database';
import type { Alarm } from '../time/clock';
import type { Client } from './client';
import type { Core } from './core';
import { dispatch } from './dispatch';
import { KeyMap } from './key-map';
import { ensureRoomForKeys } from './many-keys';
import { recordCall } from './timing';

export interface Wait {
  /** In Unix milliseconds; 0 is never. */
  deadline: number;
  /** When one of these keys changes and is of `type`, the command runs again. */
  keys?: Slice[];
  type?: TypeName;
  /** Also run again when a key is deleted or takes another type. */
  wakesOnLoss?: boolean;
  /** Writes the reply for a timeout. The default is a null array. */
  onTimeout?: () => void;
}

export interface Waiter extends Omit<Wait, 'keys'> {
  client: Client;
  command: Command;
  args: Slice[];
  keys: string[];
  alarm?: Alarm;
}

/** Blocked clients. They are served in order of arrival, after the command or transaction that fed their key. */
export class Blocking {
  readonly byKey = new KeyMap<Waiter>();
  /** The waiter whose command is running again. If it blocks once more, it keeps its place and its deadline. */
  retrying: Waiter | undefined = undefined;
  /** Those of them that wake on loss. */
  private readonly fearingLoss = new KeyMap<Waiter>();
  private readonly ready = new Map<Set<Waiter>, [Database, Slice]>();
  /** Whether some waiter's key has changed. */
  private hasReady = false;

  constructor(private readonly core: Core) {}

  /** Call only if `client.canBlock`, and write no reply. `args` are what will run again. */
  block(client: Client, args: Slice[], wait: Wait): void {
    client.waiter = this.retrying?.client === client ? this.retrying : this.enlist(client, args, wait);
    client.isUnfinished = true;
    client.suspend();
  }

  /** Ends a wait with the reply that `respond` writes. */
  release(client: Client, respond: () => void): void {
    const { waiter } = client;
    if (waiter === undefined) return;
    this.cancel(client);
    respond();
    recordCall(client, waiter.command, waiter.args);
    client.resume();
  }

  timeOut(client: Client): void {
    this.release(client, client.waiter?.onTimeout ?? (() => client.reply.nullArray()));
  }

  /** Ends a wait with an error. */
  interrupt(client: Client, message: string): void {
    if (client.waiter !== undefined) this.core.stats.of(client.waiter.command).failed++;
    this.release(client, () => client.replyError(message));
  }

  cancel(client: Client): void {
    if (client.waiter === undefined) return;
    this.forget(client.waiter);
    client.waiter = undefined;
    client.isUnfinished = false;
  }

  /** Has a key's waiters look again. `Database.changed` implies it. */
  readonly signal = (database: Database, key: Slice): void => {
    const waiters = this.byKey.get(database, key);
    if (waiters === undefined || this.ready.has(waiters)) return;
    this.ready.set(waiters, [database, key.clone()]);
    this.hasReady = true;
  };

  serveReady(): void {
    if (this.hasReady && this.core.depth === 0 && this.retrying === undefined) this.serveAll();
  }

  private enlist(client: Client, args: Slice[], wait: Wait): Waiter {
    ensureRoomForKeys(this.core, wait.keys?.length ?? 0);
    const keys = (wait.keys ?? []).map((key) => key.latin1());
    // Not a spread, which would give each waiter a hidden class of its own.
    const waiter: Waiter = {
      deadline: wait.deadline,
      type: wait.type,
      wakesOnLoss: wait.wakesOnLoss === true,
      onTimeout: wait.onTimeout,
      alarm: undefined,
      client,
      command: client.command as Command,
      args: copyArguments(args),
      keys,
    };
    if (wait.deadline > 0) waiter.alarm = this.core.clock.setAlarm(wait.deadline, () => this.timeOut(client));
    for (const key of keys) {
      this.byKey.add(client.db, key, waiter);
      if (wait.wakesOnLoss) this.fearingLoss.add(client.db, key, waiter);
    }
    this.listen();
    return waiter;
  }

  private serveAll(): void {
    // The command that fed them may have taken long.
    this.core.holdTime(undefined);
    // A retry may signal more keys; a Map's iterator goes on to them.
    for (const [waiters, [database, key]] of this.ready) {
      this.ready.delete(waiters);
      this.serve(waiters, database, key);
    }
    this.hasReady = false;
  }

  /** Once the key is used up, the rest of its queue is not looked at, however long. */
  private serve(waiters: Set<Waiter>, database: Database, key: Slice): void {
    let type = liveType(database, key);
    for (const waiter of waiters) {
      if (type === undefined) break;
      if (waiter.type !== type && !waiter.wakesOnLoss) continue;
      this.retry(waiter);
      type = liveType(database, key);
    }
    if (type === undefined)
      for (const waiter of this.fearingLoss.get(database, key) ?? []) this.retry(waiter);
  }

  private retry(waiter: Waiter): void {
    const { client } = waiter;
    client.waiter = undefined;
    client.isUnfinished = false;
    client.isSuspended = false;
    this.retrying = waiter;
    dispatch(client, waiter.args);
    this.retrying = undefined;
    if (client.waiter !== undefined) return;
    this.forget(waiter);
    client.transport.wake();
  }

  private forget(waiter: Waiter): void {
    this.core.clock.cancelAlarm(waiter.alarm);
    for (const key of waiter.keys) {
      this.byKey.delete(waiter.client.db, key, waiter);
      if (waiter.wakesOnLoss) this.fearingLoss.delete(waiter.client.db, key, waiter);
    }
    this.listen();
  }

  private readonly signalAll = (database: Database): void => {
    for (const key of this.byKey.keysOf(database).keys()) this.signal(database, Slice.fromLatin1(key));
  };

  private listen(): void {
    const { hooks } = this.core;
    hooks.keyChanged.listen(this.signal, !this.byKey.isEmpty);
    hooks.tableReplaced.listen(this.signalAll, !this.byKey.isEmpty);
  }
}

function liveType(database: Database, key: Slice): TypeName | undefined {
  const entry = database.findStored(key);
  return entry === undefined || database.hasExpired(entry) ? undefined : entry.type;
}
