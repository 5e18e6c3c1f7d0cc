import type { Slice } from '@russet/bytes';
import { HASH } from '@russet/containers/internals';
import { copyArguments } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import { failure } from '../../errors';
import type { Client } from '../../runtime/client';
import type { Core } from '../../runtime/core';
import type { FeedArgument } from '../../runtime/feed';
import { wantsFields } from './access';
import { notifyFields } from './field-expiry';

/** About what a fieldset, and each of its fields, takes of the JavaScript heap beside the text. */
const FIELDSET_BYTES = 400;
const FIELD_BYTES = 64;

interface Fieldset {
  /** By length and then by bytes, as Redis stores them. */
  fields: Slice[];
  /** For each, the place of its value among those of a call. */
  places: number[];
  bytes: number;
}

/** Each client's fieldsets, by name. They count as used memory. */
class Fieldsets {
  private readonly byClient = new Map<Client, Map<string, Fieldset>>();
  private scriptClient: Client | undefined = undefined;

  constructor(private readonly core: Core) {
    core.hooks.clientReset.listen((client) => this.discardAll(client));
  }

  get(client: Client, name: Slice): Fieldset | undefined {
    return this.byClient.get(client)?.get(name.latin1());
  }

  set(client: Client, name: Slice, fieldset: Fieldset): void {
    this.discard(client, name);
    this.byClient.set(client, (this.byClient.get(client) ?? new Map()).set(name.latin1(), fieldset));
    this.core.context.heap.account(fieldset.bytes, fieldset.bytes);
    if (client.kind !== 'script') return;
    this.scriptClient = client;
    this.core.hooks.commandStarting.listen(this.discardAfterScript);
  }

  discard(client: Client, name: Slice): number {
    const fieldset = this.get(client, name);
    if (fieldset === undefined) return 0;
    this.byClient.get(client)?.delete(name.latin1());
    this.core.context.heap.account(-fieldset.bytes, -fieldset.bytes);
    return 1;
  }

  discardAll(client: Client): number {
    const fieldsets = this.byClient.get(client);
    for (const { bytes } of fieldsets?.values() ?? []) this.core.context.heap.account(-bytes, -bytes);
    this.byClient.delete(client);
    return fieldsets?.size ?? 0;
  }

  /** All scripts share a client, but each has its own fieldsets. */
  private readonly discardAfterScript = (): void => {
    const client = this.scriptClient as Client;
    if (client.scriptCaller !== undefined) return;
    this.discardAll(client);
    this.core.hooks.commandStarting.listen(this.discardAfterScript, false);
  };
}

const ON_EACH_SHARD = { since: '8.10.0', tips: 'request_policy:all_shards' } as const;

const prepare: CommandSpec = {
  ...ON_EACH_SHARD,
  name: 'prepare',
  arity: -4,
  flags: 'denyoom',
  syntax: 'fieldset-name field [field ...]',
  reply: 'ok',
  summary: 'Names a list of fields, for this connection.',
  run(client, args) {
    const given = args.slice(3);
    const bytes = args.reduce((sum, { length }) => sum + length + FIELD_BYTES, FIELDSET_BYTES);
    client.core.context.heap.ensureObjectRoom(bytes);
    const places = [...given.keys()].sort(
      (a, b) => given[a].length - given[b].length || given[a].compare(given[b]),
    );
    const fields = copyArguments(places.map((place) => given[place]));
    if (fields.some((field, i) => i > 0 && field.equals(fields[i - 1])))
      throw failure('duplicate field name in fieldset');
    client.core.use(Fieldsets).set(client, args[2], { fields, places, bytes });
    client.reply.ok();
  },
};

const set: CommandSpec = {
  name: 'set',
  since: '8.10.0',
  arity: -5,
  flags: 'write denyoom',
  keys: [keyAt(2, 'OW update')],
  syntax: 'key fieldset-name value [value ...]',
  reply: 'ok',
  summary: "Replaces a hash with one that has a fieldset's fields and these values.",
  run(client, args) {
    const { core, db } = client;
    const key = args[2];
    const old = db.write(key);
    old?.as(HASH);
    const fieldset = core.use(Fieldsets).get(client, args[3]);
    if (fieldset === undefined) throw failure('no such fieldset');
    const { fields, places } = fieldset;
    if (fields.length !== args.length - 4) throw failure('value count does not match fieldset field count');
    core.context.heap.ensureRoom(fieldset.bytes * 2);
    if (old !== undefined) db.remove(key, old);
    const hash = db.writeOrCreate(key, HASH);
    hash.reserve(fields.length);
    for (let i = 0; i < fields.length; i++) hash.set(fields[i], args[4 + places[i]]);
    db.changed(key, EventClass.Hash, 'hset', fields.length);
    if (wantsFields(db)) notifyFields(db, key, 'hset', fields);
    client.reply.ok();
    if (!core.feed.isActive) return;
    const command: FeedArgument[] = ['HSET', key];
    for (let i = 0; i < fields.length; i++) command.push(fields[i], args[4 + places[i]]);
    if (old !== undefined) client.propagate('DEL', key);
    client.propagateAll(command);
  },
};

const discard: CommandSpec = {
  ...ON_EACH_SHARD,
  name: 'discard',
  arity: 3,
  syntax: 'fieldset-name',
  reply: 'int',
  summary: 'Forgets a fieldset, and says whether there was one.',
  run: (client, args) => client.reply.integer(client.core.use(Fieldsets).discard(client, args[2])),
};

const discardAll: CommandSpec = {
  ...ON_EACH_SHARD,
  name: 'discardall',
  arity: 2,
  reply: 'int',
  summary: "Forgets this connection's fieldsets, and counts them.",
  run: (client) => client.reply.integer(client.core.use(Fieldsets).discardAll(client)),
};

export const himport: CommandSpec = {
  name: 'himport',
  since: '8.10.0',
  arity: -2,
  reply: 'subcommand',
  summary: 'Makes many hashes with the same fields, sending their names once.',
  subcommands: [prepare, set, discard, discardAll],
};
