import type { Client } from '../../runtime/client';
import { PubSub } from '../pubsub/pubsub';
import { trackerOf } from '../tracking/commands';
import { Watches } from '../transactions/watches';

function flagLetters(client: Client): string {
  const tracker = trackerOf(client);
  const flags = {
    O: client.isMonitor,
    S: client.kind === 'replica',
    M: client.kind === 'primary',
    P: client.subscriptionCount > 0,
    x: client.transaction !== undefined,
    b: client.isSuspended,
    t: tracker !== undefined,
    R: tracker?.isRedirectBroken,
    B: tracker?.mode === 'bcast',
    d: client.core.peek(Watches)?.isTouched(client),
    c: client.closesAfterReply,
    U: client.transport.address.endsWith(':0'),
    r: client.readsFromReplica,
    e: !client.isEvictable,
    T: !client.touchesKeys,
  };
  return (
    Object.entries(flags)
      .map(([letter, isSet]) => (isSet ? letter : ''))
      .join('') || 'N'
  );
}

export function secondsSince(client: Client, time: number): number {
  return Math.max(0, Math.floor((client.core.now - time) / 1000));
}

/** The bytes of a client's buffers. */
export function clientMemory({ reply, transport, transaction }: Client): number {
  return reply.bytes.length + transport.pendingInput + transport.pendingOutput + (transaction?.bytes ?? 0);
}

/** One line of CLIENT LIST, with Redis's fields in its order. Those for buffers that Russet lacks are 0. */
export function describeClient(client: Client): string {
  const { core, transport, reply, transaction } = client;
  const pubsub = core.peek(PubSub);
  const fields = {
    id: client.id,
    addr: transport.address,
    laddr: transport.localAddress,
    fd: -1,
    name: client.name,
    age: secondsSince(client, client.createdAt),
    idle: secondsSince(client, client.lastActiveAt),
    flags: flagLetters(client),
    db: client.db.index,
    sub: pubsub?.channel.of(client).size ?? 0,
    psub: pubsub?.pattern.of(client).size ?? 0,
    ssub: pubsub?.shard.of(client).size ?? 0,
    multi: transaction?.queue.length ?? -1,
    watch: core.peek(Watches)?.byClient.get(client)?.length ?? 0,
    qbuf: transport.pendingInput,
    'qbuf-free': 0,
    'argv-mem': 0,
    'multi-mem': transaction?.bytes ?? 0,
    rbs: reply.bytes.length,
    rbp: reply.bytes.length,
    obl: reply.length,
    oll: 0,
    omem: transport.pendingOutput,
    'tot-mem': clientMemory(client),
    events: transport.pendingOutput > 0 ? 'rw' : 'r',
    cmd: client.command?.shownName ?? 'NULL',
    user: client.username,
    redir: trackerOf(client)?.redirect ?? -1,
    resp: reply.protocol,
    'lib-name': client.libraryName,
    'lib-ver': client.libraryVersion,
    'tot-cmds': client.commandCount,
  };
  return Object.entries(fields)
    .map(([name, value]) => `${name}=${value}`)
    .join(' ');
}
