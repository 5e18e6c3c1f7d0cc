import type { Slice } from '@russet/bytes';
import { type Command, Flag } from '../../catalog/command';
import { integer, setting } from '../../config/setting';
import type { Database } from '../../data/database';
import type { Client } from '../../runtime/client';
import type { Core } from '../../runtime/core';
import { ObjectLimit } from '../../runtime/object-limit';

export const trackingTableMaxKeys = setting({
  name: 'tracking-table-max-keys',
  type: integer(0),
  default: 1_000_000,
  summary:
    "The most keys remembered for client-side caching; beyond it the oldest are invalidated. 0 is as many as Node's heap has room for.",
  apply: (core) => core.peek(Tracking)?.enforceLimit(),
});

/** About what a remembered key takes of the JavaScript heap. */
const KEY_BYTES = 300;

/** How one client has asked to be told of changes. Keys and prefixes have one byte per character. */
export interface Tracker {
  /** The id of the client that gets the messages, or 0 for this one. */
  redirect: number;
  mode: 'reads' | 'optin' | 'optout' | 'bcast';
  prefixes: string[];
  noLoop: boolean;
  /** CLIENT CACHING applies to the next command. */
  isCachingToggled: boolean;
  isRedirectBroken: boolean;
}

/** Client-side caching. As in Redis, a key's name is tracked whatever its database. */
export class Tracking {
  readonly trackers = new Map<Client, Tracker>();
  /** The ids of the clients that have read each key. */
  readonly readers = new Map<string, Set<number>>();
  /** For each prefix, its subscribers and the keys changed in this unit, each with who changed it. */
  readonly broadcasts = new Map<string, { clients: Set<Client>; changed: Map<string, Client | undefined> }>();
  /** For the client whose command is running. They follow its whole reply, in the protocol that it has by then. */
  private readonly deferred: [Client, Tracker, string[] | null][] = [];

  constructor(private readonly core: Core) {
    core.hooks.clientReset.listen((client) => this.disable(client));
    core.hooks.flushed.listen(() => {
      // FLUSHALL itself chooses whether its reply comes first, unless it is part of another command.
      const tell = core.depth > 1 ? this.sendOrDefer : this.send;
      for (const [client, tracker] of this.trackers) tell(client, tracker, null);
      this.readers.clear();
      this.listen();
    });
  }

  enable(client: Client, tracker: Tracker): void {
    this.trackers.set(client, tracker);
    for (const prefix of tracker.prefixes) {
      const broadcast = this.broadcasts.get(prefix) ?? { clients: new Set(), changed: new Map() };
      this.broadcasts.set(prefix, broadcast);
      broadcast.clients.add(client);
    }
    this.listen();
  }

  disable(client: Client): void {
    for (const prefix of this.trackers.get(client)?.prefixes ?? []) {
      const clients = this.broadcasts.get(prefix)?.clients;
      clients?.delete(client);
      if (clients?.size === 0) this.broadcasts.delete(prefix);
    }
    this.trackers.delete(client);
    if (this.trackers.size === 0) this.readers.clear();
    this.listen();
  }

  enforceLimit(): void {
    const wanted = this.core.config.get(trackingTableMaxKeys) || Infinity;
    const limit = Math.min(wanted, this.core.use(ObjectLimit).bookkeepingLimit(this.readers.size, KEY_BYTES));
    if (this.readers.size <= limit) return;
    // To reach its oldest key a Map steps over all that were deleted before, so each visit takes a batch.
    const kept = Math.ceil(limit * 0.999);
    for (const key of this.readers.keys()) {
      this.invalidate(key, undefined);
      if (this.readers.size <= kept) return;
    }
  }

  private listen(): void {
    const { hooks } = this.core;
    const isOn = this.trackers.size > 0;
    hooks.commandExecuted.listen(this.rememberReads, isOn);
    hooks.keyChanged.listen(this.onKeyChanged, isOn);
    hooks.unitEnded.listen(this.onUnitEnded, isOn || this.deferred.length > 0);
  }

  private readonly rememberReads = (client: Client, command: Command, args: Slice[]): void => {
    const reader = client.scriptCaller ?? client;
    const tracker = this.trackers.get(reader);
    if (tracker === undefined) return;
    const { mode, isCachingToggled } = tracker;
    const isOutermost = client === reader && client.depth === 1 && client.transaction === undefined;
    if (isOutermost && command.parent?.name !== 'client') tracker.isCachingToggled = false;
    if (!command.is(Flag.ReadOnly) || command.group === 'scripting') return;
    if (mode === 'bcast' || (mode === 'optin' ? !isCachingToggled : isCachingToggled)) return;
    for (const { index } of command.findKeys(args) ?? []) {
      const key = args[index].latin1();
      this.readers.set(key, (this.readers.get(key) ?? new Set<number>()).add(reader.id));
    }
  };

  private readonly onKeyChanged = (_: Database, name: Slice, cause: string): void => {
    const key = name.latin1();
    const writer = cause === 'command' ? this.core.caller : undefined;
    for (const [prefix, { changed }] of this.broadcasts) {
      if (key.startsWith(prefix)) changed.set(key, writer);
    }
    this.invalidate(key, writer);
  };

  private readonly onUnitEnded = (): void => {
    for (const { clients, changed } of this.broadcasts.values()) {
      if (changed.size === 0) continue;
      for (const client of clients) {
        const tracker = this.trackers.get(client) as Tracker;
        const keys = [...changed.keys()].filter((key) => !tracker.noLoop || changed.get(key) !== client);
        if (keys.length > 0) this.send(client, tracker, keys.sort());
      }
      changed.clear();
    }
    this.enforceLimit();
    if (this.deferred.length === 0) return;
    for (const message of this.deferred.splice(0)) this.send(...message);
    this.listen();
  };

  private invalidate(key: string, writer: Client | undefined): void {
    for (const id of this.readers.get(key) ?? []) {
      const client = this.core.clients.get(id);
      const tracker = client && this.trackers.get(client);
      if (tracker && tracker.mode !== 'bcast' && !(tracker.noLoop && client === writer))
        this.sendOrDefer(client, tracker, [key]);
    }
    this.readers.delete(key);
  }

  private readonly sendOrDefer = (client: Client, tracker: Tracker, keys: string[] | null): void => {
    if (client === this.core.caller) this.deferred.push([client, tracker, keys]);
    else this.send(client, tracker, keys);
  };

  /** Null means all keys. */
  private readonly send = (client: Client, tracker: Tracker, keys: string[] | null): void => {
    const target = tracker.redirect === 0 ? client : this.core.clients.get(tracker.redirect);
    if (target === undefined) {
      reportBrokenRedirect(client, tracker);
      return;
    }
    const isResp3 = target.reply.protocol === 3;
    if (!isResp3 && (tracker.redirect === 0 || target.subscriptionCount === 0)) return;
    const push = target.pushWriter();
    const header = isResp3 ? ['invalidate'] : ['message', '__redis__:invalidate'];
    push.push(header.length + 1);
    for (const part of header) push.text(part);
    if (keys === null) push.null();
    else push.texts(keys);
  };
}

function reportBrokenRedirect(client: Client, tracker: Tracker): void {
  tracker.isRedirectBroken = true;
  if (client.reply.protocol === 2) return;
  const push = client.pushWriter();
  push.push(2);
  push.text('tracking-redir-broken');
  push.integer(tracker.redirect);
}
