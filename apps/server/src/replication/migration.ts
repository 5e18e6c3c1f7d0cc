import type { Int64, Slice } from '@russet/bytes';
import {
  type Attempt,
  type Client,
  CommandError,
  type Core,
  type Database,
  EventClass,
  Flag,
  failure,
  payloadOf,
  Stage,
} from '@russet/keyspace/host';
import type { CommandArgument } from '@russet/resp';
import { settingText } from '@russet/storage';
import { type Destination, MigrationTargets } from './migration-targets';
import { whenWritable } from './outbound';

const CHANGED = failure('A key changed while it was being migrated, so it was also kept here');
const DEMOTED = failure('This server became a replica during the migration, so the keys were also kept here');

/** A key as it was sent. */
export interface Parcel {
  key: Slice;
  payload: Slice;
  deadline: Int64 | undefined;
}

export interface Order extends Destination {
  keepsKeys: boolean;
  replaces: boolean;
}

/**
 * The MIGRATE in progress. Where Redis stops altogether until the target has answered, Russet serves
 * reads and holds back writes, so that none falls between a key's dump and its deletion.
 */
export class Migration {
  private readonly closing = new AbortController();
  private readonly held = new Set<Client>();

  constructor(private readonly core: Core) {
    core.hooks.closed.listen(() => this.closing.abort());
  }

  /** Suspends the client, and replies once the target has. */
  async run(client: Client, order: Order, parcels: Parcel[]): Promise<void> {
    const { core } = this;
    const { command, replyMode } = client;
    core.admission.set(Stage.Migrating, this.holdWrites, Flag.Write | Flag.MayReplicate);
    client.suspend();
    try {
      await this.move(client, order, parcels);
      if (replyMode === 'on') client.reply.ok();
    } catch (error) {
      if (command !== undefined) core.stats.of(command).failed++;
      if (replyMode === 'on')
        client.replyError(error instanceof CommandError ? error.message : `ERR ${error}`);
    }
    if (replyMode === 'skip') client.replyMode = 'on';
    core.admission.set(Stage.Migrating, undefined);
    for (const each of [...this.held, client]) if (!each.isClosed) each.resume();
    this.held.clear();
  }

  private async move(client: Client, order: Order, parcels: Parcel[]): Promise<void> {
    const { core } = this;
    const { isReplica } = core;
    const { db } = client;
    const commands = parcels.map((parcel) => this.restoreCommand(parcel, order));
    const changesAtDump = core.changes;
    const refusals = await core.use(MigrationTargets).send(order, commands);
    const arrived = parcels.filter((_, i) => refusals[i] === undefined);
    if (!order.keepsKeys) {
      await whenWritable(core, this.closing.signal, () => {
        if (core.isReplica && !isReplica) throw DEMOTED;
        this.remove(client, db, arrived, core.changes !== changesAtDump);
      });
    }
    const refusal = refusals.find((each) => each !== undefined);
    if (refusal !== undefined) throw failure(`Target instance replied with error: ${settingText(refusal)}`);
  }

  private restoreCommand({ key, payload, deadline }: Parcel, { replaces }: Order): CommandArgument[] {
    // A time to live of 0 means for ever, so a key in its last millisecond is given 1.
    const ttl = deadline === undefined ? 0 : BigInt(deadline) - BigInt(this.core.now) || 1;
    const name = this.core.isCluster ? 'RESTORE-ASKING' : 'RESTORE';
    return [name, key.view(), ttl, payload.view(), ...(replaces ? ['REPLACE'] : [])];
  }

  /** A caller that cannot be held back, such as `engine.call`, may have written meanwhile. */
  private remove(client: Client, db: Database, parcels: Parcel[], mayHaveChanged: boolean): void {
    const { core } = this;
    core.actFor(client);
    try {
      core.atomically(() => {
        const intact = mayHaveChanged ? parcels.filter((parcel) => this.isIntact(db, parcel)) : parcels;
        const deleted = intact.map(({ key }) => key).filter((key) => db.delete(key));
        for (const key of deleted) db.changed(key, EventClass.Generic, 'del');
        if (deleted.length > 0) core.feed.append(db.index, ['DEL', ...deleted]);
        if (intact.length < parcels.length) throw CHANGED;
      });
    } finally {
      core.actFor(undefined);
    }
  }

  private isIntact(db: Database, { key, payload, deadline }: Parcel): boolean {
    const entry = db.find(key);
    return (
      entry === undefined || (entry.deadline === deadline && payloadOf(this.core, entry).equals(payload))
    );
  }

  private readonly holdWrites = ({ client }: Attempt): 'postpone' | undefined => {
    if (!client.canBlock) return;
    this.held.add(client);
    return 'postpone';
  };
}
