// The layout in the forms that clients ask for.

import { type Client, SLOT_COUNT, type Tree } from '@russet/keyspace/host';
import { Replicas } from '../replication/replicas';
import { addressOf } from './addresses';
import type { Member, Place, Shard, SlotRange } from './layout';

/** Nothing listens there, but clients expect a bus port in each line of CLUSTER NODES. */
const BUS_PORT_OFFSET = 10000;

/** Of the bus and of atomic slot migration, which Russet lacks. */
const IDLE_COUNTERS = [
  'cluster_stats_messages_sent',
  'cluster_stats_messages_received',
  'total_cluster_links_buffer_limit_exceeded',
];

function rangesOf({ layout, self }: Place, shard: Shard): SlotRange[] {
  return layout.ranges(self.shard).filter((range) => range.shard === shard);
}

export function infoReport({ layout, self }: Place): string {
  const owners = layout.owners.flatMap((_, slot) => layout.ownerSeenBy(self.shard, slot) ?? []);
  const failed = owners.filter(({ primary }) => !primary.isUp).length;
  const fields = {
    cluster_state: layout.isForming || owners.length < SLOT_COUNT ? 'fail' : 'ok',
    cluster_slots_assigned: owners.length,
    cluster_slots_ok: owners.length - failed,
    cluster_slots_pfail: 0,
    cluster_slots_fail: failed,
    cluster_known_nodes: layout.members.length,
    cluster_size: new Set(owners).size,
    cluster_current_epoch: layout.epoch,
    cluster_my_epoch: self.shard.epoch,
    ...Object.fromEntries(IDLE_COUNTERS.map((name) => [name, 0])),
  };
  return Object.entries(fields)
    .map(([name, value]) => `${name}:${value}\r\n`)
    .join('');
}

export function slotsReport({ layout, self }: Place, client: Client): Tree {
  const describe = ({ core, id }: Member): Tree => {
    const { ip, hostname, endpoint, port } = addressOf(core, client);
    const otherNames = {
      ip: endpoint === ip ? undefined : ip,
      hostname: endpoint === hostname || hostname === '' ? undefined : hostname,
    };
    return [endpoint, port, id, otherNames];
  };
  return layout.ranges(self.shard).map(({ first, last, shard: { primary, replicas } }) => {
    return [first, last, ...[primary, ...replicas.filter(({ isUp }) => isUp)].map(describe)];
  });
}

export function shardsReport(place: Place, client: Client): Tree {
  const describe = ({ core, id, isPrimary, isUp }: Member): Tree => {
    const { ip, hostname, endpoint, plainPort, tlsPort } = addressOf(core, client);
    return {
      id,
      port: plainPort || undefined,
      'tls-port': tlsPort || undefined,
      ip,
      endpoint: endpoint ?? '',
      hostname: hostname || undefined,
      role: isPrimary ? 'master' : 'replica',
      'replication-offset': core.peek(Replicas)?.history.offset ?? 0,
      health: isUp ? 'online' : 'fail',
    };
  };
  return place.layout.shards.map((shard) => ({
    slots: rangesOf(place, shard).flatMap(({ first, last }) => [first, last]),
    nodes: [shard.primary, ...shard.replicas].map(describe),
  }));
}

/** One line of CLUSTER NODES. */
export function nodeLine(place: Place, client: Client, member: Member): string {
  const { core, id, shard, isPrimary, isUp } = member;
  const { ip, hostname, port } = addressOf(core, client);
  const isSelf = member === place.self;
  const ranges = isPrimary ? rangesOf(place, shard) : [];
  return [
    id,
    `${ip}:${port}@${(port + BUS_PORT_OFFSET) % 65536}${hostname && `,${hostname}`}`,
    `${isSelf ? 'myself,' : ''}${isPrimary ? 'master' : 'slave'}${isUp ? '' : ',fail'}`,
    isPrimary ? '-' : shard.primary.id,
    // When it was last pinged, and when it last answered.
    0,
    isUp && !isSelf ? client.core.now : 0,
    shard.epoch,
    isUp ? 'connected' : 'disconnected',
    ...ranges.map(({ first, last }) => (first === last ? first : `${first}-${last}`)),
    ...(isSelf && isPrimary ? openSlots(shard) : []),
  ].join(' ');
}

function openSlots({ exports, imports }: Shard): string[] {
  return [
    ...Array.from(exports, ([slot, { primary }]) => `[${slot}->-${primary.id}]`),
    ...Array.from(imports, ([slot, { primary }]) => `[${slot}-<-${primary.id}]`),
  ];
}
