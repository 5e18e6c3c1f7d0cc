// What hashes, sets and sorted sets have in common, whatever their encodings.
import type { Slice } from '@russet/bytes';
import type { View } from './model';
import type { Packed } from './packed';
import { type Occasion, soughtBy } from './specimen';

export type CollectionType = 'hash' | 'set' | 'zset';

export const NOUNS = { hash: 'field', set: 'member', zset: 'member' };
export const UNITS = { hash: 'fields', set: 'members', zset: 'members' };

const LOOK_UPS =
  /^(?:hm?get|hgetex|hexists|hstrlen|hp?ttl|hp?expiretime|sm?ismember|z(?:rev)?rank|zm?score|geo(?:pos|hash|dist))$/;

/** What is remembered of one. The prints are alike in every encoding, so a conversion does not hide the change. */
export interface Members {
  prints: number[];
  /** While it is packed. */
  packed?: Packed;
  /** While it is a table: for each print, the number of buckets in the table that holds it. */
  tableSizes?: number[];
}

export function soughtMember(view: View, occasion: Occasion): Slice | undefined {
  const name = soughtBy(view, occasion, LOOK_UPS);
  const { args = [] } = occasion.command ?? {};
  // The commands about deadlines put `FIELDS count` before the names.
  const list = args.findIndex((word, i) => i > 1 && word.is('fields'));
  const isListed = /^h(?:getex|p?ttl|p?expiretime)$/.test(occasion.command?.name ?? '');
  return isListed && !view.sought ? args[list + 2] : name;
}
