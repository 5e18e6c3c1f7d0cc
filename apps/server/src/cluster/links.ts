// Replicas follow their primaries as any server does, over a socket.

import type { Socket } from 'node:net';
import type { Core } from '@russet/keyspace/host';
import { Connection } from '../network/connection';
import { port } from '../network/listeners';
import { tlsPort } from '../network/tls';
import { Replicas } from '../replication/replicas';
import { Role } from '../replication/role';
import { usesTls } from '../replication/settings';
import { listeningHost } from './addresses';
import type { Member, Shard } from './layout';
import { pause } from './waiting';

// Waits are counted in polls, so that time in which the process was busy elsewhere does not count.
/** A connection that has not been accepted by then has been refused, as the link will report. */
const ACCEPT_POLLS = 2000;
const STALL_POLLS = 10_000;

export function linkReplicas({ primary, replicas }: Shard): void {
  for (const { core } of replicas.filter(({ isUp }) => isUp)) {
    const endpoint = {
      host: listeningHost(primary.core),
      port: primary.core.config.get(core.config.get(usesTls) ? tlsPort : port),
    };
    core.use(Role).follow(endpoint, (socket) => trustFarEnd(primary.core, socket));
  }
}

/** Both ends are in this process, so the link needs no password, whatever is done to the users. */
async function trustFarEnd({ clients }: Core, near: Socket): Promise<void> {
  const isFarEnd = (far: Socket) =>
    far.remotePort === near.localPort &&
    far.remoteAddress === near.localAddress &&
    far.localPort === near.remotePort &&
    far.localAddress === near.remoteAddress;
  for (let polls = 0; !near.destroyed && polls < ACCEPT_POLLS; polls++) {
    for (const client of clients.values()) {
      if (!(client.transport instanceof Connection && isFarEnd(client.transport.socket))) continue;
      client.isTrusted = true;
      client.isAuthenticated = true;
      return;
    }
    await pause();
  }
}

/** Waits until the open replicas have what their primaries have now. `isPatient` waits through failures of a link. */
export async function untilReplicated(shards: Shard[], { isPatient = true } = {}): Promise<void> {
  await Promise.all(shards.flatMap(({ replicas }) => replicas.map((each) => untilCaughtUp(each, isPatient))));
}

async function untilCaughtUp(replica: Member, isPatient: boolean): Promise<void> {
  const { core, shard } = replica;
  const { primary } = shard;
  const ours = core.use(Replicas).history;
  const sender = primary.core.use(Replicas);
  const goal = sender.history.offset;
  let { offset } = ours;
  let idlePolls = 0;
  // A failover meanwhile has its own wait.
  while (replica.isUp && primary.isUp && primary.isPrimary) {
    const { upstream } = core.use(Role);
    const isCounted = [...sender.byClient].every(
      ([{ isTrusted }, { phase }]) => !isTrusted || phase === 'online',
    );
    if (upstream?.isUp && ours.id === sender.history.id && ours.offset >= goal && isCounted) return;
    idlePolls = ours.offset !== offset || upstream?.link?.state === 'sync' ? 0 : idlePolls + 1;
    offset = ours.offset;
    if (idlePolls > STALL_POLLS || (!isPatient && upstream?.failure !== undefined)) {
      const cause = upstream?.failure ?? 'it has stopped taking writes; is it paused?';
      throw new Error(`The replica on port ${core.config.get(port)} does not follow its primary: ${cause}`);
    }
    await pause();
  }
}
