// How near a value is to its next change of shape.
import { byteLimitOf, DEFAULT_LIMITS } from '@russet/containers/internals';
import type { Gauge } from './model';

export const DEFAULT_THRESHOLDS = {
  'hash-max-listpack-entries': DEFAULT_LIMITS.hashMaxListpackEntries,
  'hash-max-listpack-value': DEFAULT_LIMITS.hashMaxListpackValue,
  'set-max-intset-entries': DEFAULT_LIMITS.setMaxIntsetEntries,
  'set-max-listpack-entries': DEFAULT_LIMITS.setMaxListpackEntries,
  'set-max-listpack-value': DEFAULT_LIMITS.setMaxListpackValue,
  'zset-max-listpack-entries': DEFAULT_LIMITS.zsetMaxListpackEntries,
  'zset-max-listpack-value': DEFAULT_LIMITS.zsetMaxListpackValue,
  'list-max-listpack-size': DEFAULT_LIMITS.listMaxListpackSize,
  'stream-node-max-bytes': DEFAULT_LIMITS.streamNodeMaxBytes,
  'stream-node-max-entries': DEFAULT_LIMITS.streamNodeMaxEntries,
  'hll-sparse-max-bytes': 3000,
};

export type Thresholds = typeof DEFAULT_THRESHOLDS;

/** The thresholds by the text of their settings. One that `read` does not know keeps its default. */
export function readThresholds(read: (setting: string) => string | undefined): Thresholds {
  const entries = Object.entries(DEFAULT_THRESHOLDS).map(([name, value]) => [
    name,
    Number(read(name) ?? value),
  ]);
  return Object.fromEntries(entries);
}

export function gauge(
  thresholds: Thresholds,
  setting: keyof Thresholds,
  measure: string,
  used: number,
  outcome: string,
): Gauge {
  return { measure, used, limit: thresholds[setting], setting, outcome };
}

/** For a list that is one listpack, or for the tail node of a quicklist. */
export function fillGauges(thresholds: Thresholds, size: number, count: number, isNode: boolean): Gauge[] {
  const setting = 'list-max-listpack-size';
  const fill = thresholds[setting];
  const [where, outcome] = isNode ? [' in the tail node', 'a new node'] : ['', 'quicklist'];
  const bytes = { measure: `bytes${where}`, used: size, limit: byteLimitOf(fill), setting, outcome };
  const elements = { measure: `elements${where}`, used: count, limit: Math.max(fill, 1), setting, outcome };
  return fill < 0 ? [bytes] : [elements, bytes];
}

const STAYS = 'Removing elements never converts it back; saving and loading it may.';
const CHANGES_IN_PLACE = 'APPEND, SETRANGE or SETBIT makes it raw.';

export const OUTLOOKS: Record<string, string | undefined> = {
  int: CHANGES_IN_PLACE,
  embstr: `${CHANGES_IN_PLACE} So does a value of over 41 bytes with its key (44 alone in Redis 7).`,
  intset: 'One member that is not an integer converts it at once.',
  hashtable: STAYS,
  skiplist: STAYS,
  quicklist: 'From Redis 7.2, it turns back into a listpack when one node within half the limit is left.',
};
