import { describeListpack, type ListpackElementDescription } from '@russet/bytes/internals';
import { StreamCursor } from './cursor';
import type { StreamEntries } from './entries';
import { keyOf, StreamId } from './id';
import { DELETED, SAME_FIELDS } from './node-reader';
import { describePath, describeRadix, type RadixDescription, type RadixStep } from './radix/describe';
import { type StreamElementRole, validateStreamNode } from './validate';

export interface StreamNodeDescription {
  /** The node's key in the tree, and the two numbers in it as decimal text. */
  key: Uint8Array;
  ms: string;
  seq: string;
  /** The listpack's header: its bytes, and its elements (65535 means "walk to find out"). */
  size: number;
  count: number;
  liveCount: number;
  deletedCount: number;
  /** `entry` is a position in `entries`, or -1 within the master entry. */
  elements: (ListpackElementDescription & { role: StreamElementRole; entry: number })[];
  entries: { id: string; deleted: boolean; sameFields: boolean }[];
}

export interface StreamDescription {
  length: number;
  /** The part of the tree that leads to `nodes`, which are in the order of its keys. */
  tree: RadixDescription;
  nodes: StreamNodeDescription[];
}

export interface StreamLookupDescription {
  id: string;
  /** The node with the greatest master ID that is not above `id`, and the tree nodes that lead to it. */
  masterId: string | undefined;
  path: RadixStep[];
  /** The entries read in that node, deleted ones too. */
  scanned: string[];
  found: boolean;
}

/** Gives each of the first `limit` elements of a valid listpack its meaning in a stream node. */
export function describeStreamNode(
  masterId: StreamId,
  listpack: Uint8Array,
  limit = Infinity,
): StreamNodeDescription {
  const { size, count, elements: plain } = describeListpack(listpack, 0, limit);
  const elements: StreamNodeDescription['elements'] = [];
  const entries: StreamNodeDescription['entries'] = [];
  let entry = -1;
  const { liveCount, deletedCount } = validateStreamNode(masterId, listpack, {
    element(role) {
      if (elements.length === plain.length) return;
      if (role === 'flags') entry++;
      elements.push({ ...plain[elements.length], role, entry });
    },
    entry(id, flags) {
      if (entries.length > entry) return;
      entries.push({
        id: `${id}`,
        deleted: (flags & DELETED) !== 0,
        sameFields: (flags & SAME_FIELDS) !== 0,
      });
    },
  });
  const key = { key: masterId.writeRaw(), ms: `${masterId.ms}`, seq: `${masterId.seq}` };
  return { ...key, size, count, liveCount, deletedCount, elements, entries };
}

export function describeStream(
  entries: StreamEntries,
  from: number,
  count: number,
  limit: number,
): StreamDescription {
  const tree = describeRadix(entries.nodes, from, count);
  const nodes = tree.keys.map((key) => {
    const masterId = new StreamId().readRaw(key);
    return describeStreamNode(masterId, entries.listpackOf(entries.nodes.get(keyOf(masterId))).view(), limit);
  });
  return { length: entries.length, tree, nodes };
}

export function describeLookup({ nodes }: StreamEntries, id: StreamId): StreamLookupDescription {
  const cursor = new StreamCursor().open(nodes, id, id);
  const lookup: StreamLookupDescription = {
    id: `${id}`,
    masterId: undefined,
    path: [],
    scanned: [],
    found: false,
  };
  if (cursor.node === 0 || cursor.masterId.compare(id) > 0) return lookup;
  lookup.masterId = `${cursor.masterId}`;
  lookup.path = describePath(nodes, keyOf(cursor.masterId));
  for (cursor.rewind(); cursor.nextEntry(); ) {
    lookup.scanned.push(`${cursor.id}`);
    if (cursor.isDeleted || cursor.id.compare(id) < 0) continue;
    lookup.found = cursor.id.compare(id) === 0;
    break;
  }
  return lookup;
}
