import { Slice } from '@russet/bytes';
import type { Database } from '../../data/database';
import type { KeyTable } from '../../data/key-table';
import type { Client } from '../../runtime/client';
import type { Core } from '../../runtime/core';
import { KeyMap } from '../../runtime/key-map';

interface Watch {
  client: Client;
  database: Database;
  key: string;
  /** The key had expired but was still in the table, so its deletion is no change. */
  wasExpired: boolean;
}

type KeyState = 'absent' | 'expired' | 'live';

/** WATCH: which clients' keys have changed since. */
export class Watches {
  readonly byKey = new KeyMap<Watch>();
  readonly byClient = new Map<Client, Watch[]>();
  private readonly touched = new Set<Client>();

  constructor(private readonly core: Core) {
    core.hooks.transactionEnded.listen((client) => this.forget(client));
    core.hooks.clientReset.listen((client) => this.forget(client));
    core.hooks.tableReplaced.listen((database, old) => this.onTableReplaced(database, old));
  }

  add(client: Client, name: Slice): void {
    const { db: database } = client;
    const isWatched = [...(this.byKey.get(database, name) ?? [])].some((watch) => watch.client === client);
    if (isWatched || this.touched.has(client)) return;
    const key = name.latin1();
    const watch = { client, database, key, wasExpired: this.stateIn(database.table, key) === 'expired' };
    this.byKey.add(database, key, watch);
    if (!this.byClient.get(client)?.push(watch)) this.byClient.set(client, [watch]);
    this.core.hooks.keyChanged.listen(this.onKeyChanged);
  }

  isTouched(client: Client): boolean {
    return this.touched.has(client);
  }

  /** Whether one of the client's keys has changed or expired. */
  isBroken(client: Client): boolean {
    const hasExpired = ({ database, key, wasExpired }: Watch) =>
      !wasExpired && this.stateIn(database.table, key) === 'expired';
    return this.touched.has(client) || (this.byClient.get(client)?.some(hasExpired) ?? false);
  }

  forget(client: Client): void {
    for (const watch of this.byClient.get(client) ?? []) this.byKey.delete(watch.database, watch.key, watch);
    this.byClient.delete(client);
    this.touched.delete(client);
    this.core.hooks.keyChanged.listen(this.onKeyChanged, !this.byKey.isEmpty);
  }

  private readonly onKeyChanged = (database: Database, key: Slice): void => {
    for (const watch of this.byKey.get(database, key) ?? []) {
      if (watch.wasExpired && database.table.dict.find(key) === 0) watch.wasExpired = false;
      else this.touch(watch.client);
    }
  };

  private onTableReplaced(database: Database, old: KeyTable): void {
    for (const [key, watches] of this.byKey.keysOf(database)) {
      const before = this.stateIn(old, key);
      const after = this.stateIn(database.table, key);
      for (const watch of watches) {
        const wasMissing = before === 'absent' || watch.wasExpired;
        if (wasMissing && after !== 'live') watch.wasExpired = after === 'expired';
        else this.touch(watch.client);
      }
    }
  }

  private touch(client: Client): void {
    this.forget(client);
    this.touched.add(client);
  }

  private stateIn(table: KeyTable, key: string): KeyState {
    const ref = table.dict.find(Slice.fromLatin1(key));
    if (ref === 0) return 'absent';
    const { deadline } = this.core.entries.open(table, ref);
    return deadline !== undefined && this.core.hasPassed(deadline) ? 'expired' : 'live';
  }
}
