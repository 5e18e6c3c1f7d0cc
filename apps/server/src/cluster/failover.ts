import { Client, type Core, Engine } from '@russet/keyspace/host';
import { Replicas } from '../replication/replicas';
import { Role } from '../replication/role';
import { StreamApplier } from '../replication/stream-applier';
import { endShardSubscriptions } from './evacuation';
import type { Layout, Member } from './layout';
import { linkReplicas } from './links';

/**
 * Makes a replica the primary of its shard, at once. What it lacks comes straight from the old primary's memory,
 * even if that server has been closed, so no write is lost and none need wait.
 */
export function failOver(layout: Layout, heir: Member): void {
  const { shard, core } = heir;
  const old = shard.primary;
  const snapshot = takeBacklog(core, old.core) ? undefined : new Engine(old.core).snapshot();
  core.use(Role).promote();
  layout.promote(heir);
  linkReplicas(shard);
  if (snapshot !== undefined) new Engine(core).restore(snapshot);
  for (const member of shard.members) endShardSubscriptions(member);
}

/** Applies the rest of the primary's stream, and says whether that was possible. */
function takeBacklog(replica: Core, primary: Core): boolean {
  const ours = replica.use(Replicas).history;
  const theirs = primary.use(Replicas).history;
  const { backlog } = theirs;
  if (backlog === undefined || !theirs.canResume(ours.id, ours.offset)) return false;
  const client = new Client(replica, 'primary');
  const applier = new StreamApplier(client, ours);
  try {
    for (let offset = ours.offset; offset < backlog.end; ) {
      const bytes = backlog.read(offset);
      offset += bytes.length;
      applier.feed(bytes);
      applier.apply(Number.POSITIVE_INFINITY);
    }
    return true;
  } catch {
    ours.forget();
    return false;
  } finally {
    client.close();
  }
}
