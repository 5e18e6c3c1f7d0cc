// A value as it lies in a running engine, with the buckets, levels and spare bytes that no dump has.
import { formatDouble, Slice } from '@russet/bytes';
import type { ReadonlySortedSet } from '@russet/containers/internals';
import {
  type DictDescription,
  Encoding,
  HASH,
  type Quicklist,
  SET,
  SORTED_SET,
  type Stream,
} from '@russet/containers/internals';
import type { ReadonlyEntry } from '@russet/keyspace/host';
import { MAX_EMBEDDED } from '@russet/keyspace/host';
import { displayName } from '../common/text';
import {
  type CollectionType,
  dissectPacked,
  dissectQuicklist,
  type ListPart,
  placesOf,
  timeText,
  UNITS,
} from './collections';
import { pageOf, shown } from './fields';
import { OUTLOOKS, type Thresholds } from './headroom';
import type { Anatomy, Dissection, Gauge, View } from './model';
import type { PackedFormat } from './packed';
import { dissectStream } from './stream';
import { dissectString } from './strings';

function* listParts({ nodes }: Quicklist): Generator<ListPart> {
  for (const node of nodes) {
    const { count, size, compressed: isCompressed } = node;
    const format = node.plain ? 'plain' : 'listpack';
    yield {
      format,
      count,
      size,
      isCompressed,
      storedSize: node.stored().length,
      read: () => node.contents().view(),
    };
  }
}

function dissectTable(entry: ReadonlyEntry, type: 'hash' | 'set', view: View): Dissection {
  const value = type === 'hash' ? entry.as(HASH) : entry.as(SET);
  const dictAt = (from: number, count: number) =>
    (value.describe(from, count) as { dict: DictDescription }).dict;
  const sizes = dictAt(0, 0).tables.map((table) => table.bucketCount);
  const page = pageOf(view, Math.max(...sizes), 'buckets');
  const { size, rehashIndex, tables } = dictAt(page.from, page.count);
  const itemOf = ({ key, value }: { key: Uint8Array; value: Uint8Array }) => ({
    name: shown(key, view.clip),
    value: type === 'hash' ? shown(value, view.clip) : undefined,
  });
  const load: Gauge = { measure: UNITS[type], used: size, limit: sizes[0], outcome: 'a larger table' };
  const progress: Gauge = {
    measure: 'buckets moved',
    used: rehashIndex,
    limit: sizes[0],
    outcome: 'one table',
  };
  return {
    facts: { [UNITS[type]]: size, buckets: sizes.join(' → '), rehashidx: rehashIndex },
    headroom: [rehashIndex < 0 ? load : progress],
    page,
    structure: {
      kind: 'table',
      rehashIndex,
      tables: tables.map(({ bucketCount, buckets }) => ({
        bucketCount,
        buckets: buckets.map(({ index, entries }) => ({ index, items: entries.map(itemOf) })),
      })),
    },
  };
}

function dissectSkiplist(set: ReadonlySortedSet, view: View): Dissection {
  const describe = (from: number, count: number) => {
    const description = set.describe(from, count, view.sought);
    if (description.encoding !== 'skiplist') throw new TypeError('The sorted set is still packed');
    return description.skiplist;
  };
  const goal = describe(0, 0).search?.at(-1)?.rank;
  const from = goal === undefined ? view.from : goal - (goal % view.count);
  const page = pageOf({ ...view, from }, set.size, UNITS.zset);
  const { levels, head, nodes, search } = describe(page.from, page.count);
  const named = nodes.map((node) => ({ ...node, member: shown(node.member, view.clip) }));
  return {
    facts: { members: set.size, levels },
    headroom: [],
    page,
    structure: {
      kind: 'skiplist',
      head,
      search,
      nodes: named.map((node) => ({ ...node, score: formatDouble(node.score) })),
    },
    places: placesOf(named),
  };
}

function stringGauges(entry: ReadonlyEntry): Gauge[] {
  const { length } = entry;
  if (entry.encodingName() === 'embstr') {
    return [
      {
        measure: 'bytes of key and value',
        used: entry.key().length + length,
        limit: MAX_EMBEDDED,
        outcome: 'raw',
      },
    ];
  }
  return [
    { measure: 'bytes in use', used: length, limit: length + entry.spareBytes, outcome: 'a larger block' },
  ];
}

function dissect(entry: ReadonlyEntry, view: View, limits: Thresholds): Dissection {
  const { encoding, object } = entry;
  const bytes = new Slice(entry.bytes, entry.start, entry.end).view();
  const packed = (type: CollectionType, format: PackedFormat, hasDeadlines = false) =>
    dissectPacked({ type, format, bytes, hasDeadlines }, view, limits);
  switch (encoding) {
    case Encoding.String:
    case Encoding.TextString:
    case Encoding.RawString: {
      const string = dissectString(bytes, view, limits, bytes.length + entry.spareBytes);
      return string.structure.kind === 'string' ? { ...string, headroom: stringGauges(entry) } : string;
    }
    case Encoding.HashListpack:
      return packed('hash', 'listpack');
    case Encoding.HashListpackEx:
      return packed('hash', 'listpack', true);
    case Encoding.HashTable:
      return dissectTable(entry, 'hash', view);
    case Encoding.ListListpack:
      return packed('list', 'listpack');
    case Encoding.ListQuicklist:
      return dissectQuicklist(() => listParts(object as Quicklist), view, limits);
    case Encoding.Array:
    case Encoding.Module:
      throw new TypeError("An extension's value cannot be drawn");
    case Encoding.SetIntset:
      return packed('set', 'intset');
    case Encoding.SetListpack:
      return packed('set', 'listpack');
    case Encoding.SetTable:
      return dissectTable(entry, 'set', view);
    case Encoding.SortedSetListpack:
      return packed('zset', 'listpack');
    case Encoding.SortedSetSkiplist:
      return dissectSkiplist(entry.as(SORTED_SET), view);
    case Encoding.Stream:
      return dissectStream(object as Stream, view, limits);
  }
}

export function liveAnatomy(entry: ReadonlyEntry, view: View, limits: Thresholds): Anatomy {
  const encoding = entry.encodingName();
  const dissection = dissect(entry, view, limits);
  dissection.facts['bytes of memory'] = entry.memoryUsage();
  if (entry.deadline !== undefined) dissection.facts.expires = timeText(Number(entry.deadline));
  return {
    key: displayName(entry.key().view()),
    type: entry.type,
    encoding,
    outlook: OUTLOOKS[encoding],
    ...dissection,
  };
}
