import { globMatches, Slice } from '@russet/bytes';
import { failure } from '../../errors';
import { type Attempt, Scope, Stage } from '../../runtime/admission';
import type { Client } from '../../runtime/client';
import type { Core } from '../../runtime/core';

export type SubscriptionKind = 'channel' | 'pattern' | 'shard';

interface Topic {
  name: Slice;
  clients: Set<Client>;
}

const NONE: ReadonlySet<string> = new Set();
const ALLOWED_WHILE_SUBSCRIBED = /^([ps]?(un)?subscribe|ping|quit|reset)$/;

/** Subscriptions of one kind. Names have one byte per character. */
export class Subscriptions {
  readonly topics = new Map<string, Topic>();
  private readonly byClient = new Map<Client, Set<string>>();

  of(client: Client): ReadonlySet<string> {
    return this.byClient.get(client) ?? NONE;
  }

  add(client: Client, name: string): void {
    const names = this.byClient.get(client) ?? new Set();
    if (names.has(name)) return;
    this.byClient.set(client, names.add(name));
    const topic = this.topics.get(name) ?? { name: Slice.fromLatin1(name), clients: new Set() };
    this.topics.set(name, topic);
    topic.clients.add(client);
    client.subscriptionCount++;
  }

  remove(client: Client, name: string): void {
    const names = this.byClient.get(client);
    if (!names?.delete(name)) return;
    if (names.size === 0) this.byClient.delete(client);
    const { clients } = this.topics.get(name) as Topic;
    clients.delete(client);
    if (clients.size === 0) this.topics.delete(name);
    client.subscriptionCount--;
  }
}

export class PubSub {
  readonly channel = new Subscriptions();
  readonly pattern = new Subscriptions();
  readonly shard = new Subscriptions();

  constructor(private readonly core: Core) {
    core.hooks.clientReset.listen((client) => {
      for (const kind of ['channel', 'pattern', 'shard'] as const) {
        for (const name of this[kind].of(client)) this.unsubscribe(client, kind, name);
      }
    });
  }

  get hasSubscribers(): boolean {
    return this.channel.topics.size + this.pattern.topics.size + this.shard.topics.size > 0;
  }

  subscribe(client: Client, kind: SubscriptionKind, name: string): void {
    this[kind].add(client, name);
    this.core.admission.set(Stage.Subscribed, restrictSubscribers, Scope.Subscribers);
  }

  unsubscribe(client: Client, kind: SubscriptionKind, name: string): void {
    this[kind].remove(client, name);
    if (!this.hasSubscribers) this.core.admission.set(Stage.Subscribed, undefined);
  }

  /** Returns the number of deliveries. */
  publish(channel: Slice, message: Slice): number {
    let count = deliver(this.channel.topics.get(channel.latin1()), 'message', [channel, message]);
    for (const topic of this.pattern.topics.values()) {
      if (globMatches(topic.name, channel))
        count += deliver(topic, 'pmessage', [topic.name, channel, message]);
    }
    return count;
  }

  publishToShard(channel: Slice, message: Slice): number {
    return deliver(this.shard.topics.get(channel.latin1()), 'smessage', [channel, message]);
  }
}

function deliver(topic: Topic | undefined, kind: string, parts: Slice[]): number {
  if (topic === undefined) return 0;
  for (const client of topic.clients) {
    const push = client.pushWriter();
    push.push(parts.length + 1);
    push.text(kind);
    for (const part of parts) push.bulk(part);
  }
  return topic.clients.size;
}

/** RESP2 cannot tell a reply from a message. */
function restrictSubscribers({ client, command }: Attempt): undefined {
  if (client.reply.protocol === 3) return;
  if (ALLOWED_WHILE_SUBSCRIBED.test(command.fullName)) return;
  throw failure(
    `Can't execute '${command.shownName}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context`,
  );
}
