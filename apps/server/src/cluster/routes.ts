import type { Slice } from '@russet/bytes';
import { type Client, Flag, RoutingError, SLOT_COUNT, slotOf } from '@russet/keyspace/host';
import { addressOf } from './addresses';
import type { Member, Place } from './layout';

export const NO_SLOT = -1;
export const SEVERAL_SLOTS = SLOT_COUNT;

/** What a command or a transaction asks of a node. */
export interface Request {
  slot: number;
  /** Its keys or shard channels. */
  keys(): Slice[];
  flags: number;
  hasShardChannel: boolean;
  /** MIGRATE runs wherever it is sent while its slot moves. */
  isMigration: boolean;
  isAsking: boolean;
  readsFromReplica: boolean;
}

/** Why a node does not serve a request, by the code of its error. */
export type Detour =
  | { code: 'CROSSSLOT' | 'TRYAGAIN' | 'CLUSTERDOWN'; cause?: string }
  | { code: 'MOVED' | 'ASK'; slot: number; to: Member };

const CAUSES = {
  CROSSSLOT: "Keys in request don't hash to the same slot",
  TRYAGAIN: 'Multiple keys request during rehashing of slot',
  CLUSTERDOWN: 'The cluster is down',
};

export function combinedSlot(first: number, second: number): number {
  if (first === NO_SLOT || second === NO_SLOT) return Math.max(first, second);
  return first === second ? first : SEVERAL_SLOTS;
}

export function slotOfAll(keys: Slice[]): number {
  return keys.reduce((slot, key) => combinedSlot(slot, slotOf(key)), NO_SLOT);
}

/** Undefined if this node serves the request. */
export function detourOf({ layout, self }: Place, request: Request): Detour | undefined {
  const { slot } = request;
  if (slot === NO_SLOT) return undefined;
  if (slot === SEVERAL_SLOTS) return { code: 'CROSSSLOT' };
  if (layout.isForming) return { code: 'CLUSTERDOWN' };
  const { shard } = self;
  const owner = layout.ownerSeenBy(shard, slot)?.primary;
  if (owner === undefined) return { code: 'CLUSTERDOWN', cause: 'Hash slot not served' };
  const importer = shard.exports.get(slot)?.primary;
  if (self === owner) return importer && whileExporting(self, importer, request);
  const isImporter = self.isPrimary && shard.imports.has(slot);
  if (isImporter && (request.isAsking || request.isMigration)) return whileImporting(self, request);
  const mayUseReplica =
    (request.readsFromReplica || request.hasShardChannel) && !(request.flags & Flag.Write);
  return mayUseReplica && shard === owner.shard ? undefined : { code: 'MOVED', slot, to: owner };
}

export function errorOf(detour: Detour, client: Client): RoutingError {
  if (!('to' in detour)) return new RoutingError(`${detour.code} ${detour.cause ?? CAUSES[detour.code]}`);
  const { endpoint, port } = addressOf(detour.to.core, client);
  return new RoutingError(`${detour.code} ${detour.slot} ${endpoint ?? ''}:${port}`);
}

/** A key that is not here has moved, or is to be made at the importer. */
function whileExporting(self: Member, importer: Member, request: Request): Detour | undefined {
  const { keys, missing } = census(self, request);
  if (missing === 0) return undefined;
  return missing < keys.length ? { code: 'TRYAGAIN' } : { code: 'ASK', slot: request.slot, to: importer };
}

/** The client has been told that its key is not at the owner. Of several keys, some may still be. */
function whileImporting(self: Member, request: Request): Detour | undefined {
  const { keys, missing } = census(self, request);
  return missing > 0 && keys.some((key) => !key.equals(keys[0])) ? { code: 'TRYAGAIN' } : undefined;
}

function census({ core }: Member, request: Request): { keys: Slice[]; missing: number } {
  const [db] = core.databases;
  const keys = request.hasShardChannel || request.isMigration ? [] : request.keys();
  const isMissing = (key: Slice) => {
    const mark = core.entries.mark();
    const entry = db.findStored(key);
    const isLive = entry !== undefined && !db.hasExpired(entry);
    core.entries.unwind(mark);
    return !isLive;
  };
  return { keys, missing: keys.filter(isMissing).length };
}
