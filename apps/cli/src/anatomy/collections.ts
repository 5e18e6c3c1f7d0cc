// Hashes, sets, sorted sets and lists while they are packed.
import { GeoPoint, geohashText, Slice } from '@russet/bytes';
import {
  data,
  FieldCutter,
  lastOf,
  type Numbered,
  nodesAround,
  numbered,
  onPage,
  pageOf,
  shown,
} from './fields';
import { fillGauges, gauge, type Thresholds } from './headroom';
import type { Block, Dissection, Gauge, ListNode, Page, Place, Role, View } from './model';
import { Packed, type PackedFormat } from './packed';

export type CollectionType = 'hash' | 'set' | 'zset' | 'list';

export const UNITS = { hash: 'fields', set: 'members', zset: 'members', list: 'elements' };

const LARGE_ENCODINGS = { hash: 'hashtable', set: 'hashtable', zset: 'skiplist' };

type Column = [name: string, role: Role];

/** What the elements of one row are. */
const COLUMNS: Record<CollectionType, Column[]> = {
  hash: [
    ['field', 'name'],
    ['value', 'value'],
  ],
  set: [['member', 'value']],
  zset: [
    ['member', 'name'],
    ['score', 'number'],
  ],
  list: [['element', 'value']],
};
const DEADLINE: Column = ['expires', 'number'];

/** Scores that are all below this are far likelier to be counts or times than places near the South Pole. */
const LEAST_LIKELY_GEOHASH = 2 ** 44;

/** The members as places, if every score looks like a geohash. */
export function placesOf(members: { member: string; score: number }[]): Place[] | undefined {
  const areValid = members.every(({ score }) => Number.isInteger(score) && score >= 0 && score < 2 ** 52);
  if (!areValid || members.every(({ score }) => score < LEAST_LIKELY_GEOHASH)) return undefined;
  return members.map(({ member, score }) => {
    const point = new GeoPoint().decode(score);
    return { member, score, ...point, geohash: geohashText(point) };
  });
}

/** A time in Unix milliseconds, where 0 is none. */
export function timeText(time: number): string {
  return time === 0 ? 'never' : (new Date(time).toJSON() ?? `${time}`);
}

const numberIn = (text: Uint8Array) => Number(new Slice(text).latin1());

/** The rows of a page, numbered from `first`. */
function rowsOf(packed: Packed, columns: Column[], { from, count }: Page, first = 0): Block {
  return packed.block((index, value) => {
    const row = Math.floor(index / columns.length);
    if (row < from || row >= from + count) return undefined;
    const column = columns[index % columns.length];
    const note = column === DEADLINE ? timeText(numberIn(value)) : undefined;
    return { name: column[0], role: column[1], group: `#${first + row}`, note };
  });
}

function intsetGauges(texts: Uint8Array[], width: number, thresholds: Thresholds): Gauge[] {
  const members = gauge(thresholds, 'set-max-intset-entries', 'members', texts.length, 'hashtable');
  if (width === 8) return [members];
  // A negative member may go one further than a positive one.
  const used = texts.map(numberIn).reduce((most, value) => Math.max(most, value, -value - 1), 0);
  const limit = 2 ** (width * 8 - 1) - 1;
  return [members, { measure: 'largest magnitude', used, limit, outcome: `${width * 2}-byte members` }];
}

function listpackGauges(
  type: 'hash' | 'set' | 'zset',
  length: number,
  texts: Uint8Array[],
  limits: Thresholds,
) {
  const outcome = LARGE_ENCODINGS[type];
  const longest = texts.reduce((most, text) => Math.max(most, text.length), 0);
  return [
    gauge(limits, `${type}-max-listpack-entries`, UNITS[type], length, outcome),
    gauge(limits, `${type}-max-listpack-value`, 'bytes in the longest', longest, outcome),
  ];
}

interface PackedValue {
  type: CollectionType;
  format: PackedFormat;
  bytes: Uint8Array;
  hasDeadlines: boolean;
}

export function dissectPacked(value: PackedValue, view: View, thresholds: Thresholds): Dissection {
  const { type, format, bytes } = value;
  const packed = new Packed(format, bytes, view.clip);
  const columns = value.hasDeadlines ? [...COLUMNS[type], DEADLINE] : COLUMNS[type];
  const elements = packed.elements.map((element) => element.value);
  const length = elements.length / columns.length;
  const page = pageOf(view, length, UNITS[type]);
  const texts = elements.filter((_, index) => columns[index % columns.length][1] !== 'number');
  const headroom = (): Gauge[] => {
    switch (type) {
      case 'list':
        return fillGauges(thresholds, bytes.length, length, false);
      case 'set':
      case 'hash':
      case 'zset':
        if (format === 'intset') return intsetGauges(texts, bytes[0], thresholds);
        return listpackGauges(type, length, texts, thresholds);
    }
  };
  const scored = (member: Uint8Array, i: number) => ({
    member: shown(member, view.clip),
    score: numberIn(elements[2 * (page.from + i) + 1]),
  });
  return {
    facts: { [page.unit]: length, [`${format} bytes`]: bytes.length },
    headroom: headroom(),
    page,
    structure: { kind: 'packed', block: rowsOf(packed, columns, page) },
    places: type === 'zset' ? placesOf(onPage(texts, page).map(scored)) : undefined,
  };
}

export interface ListPart extends Pick<ListNode, 'count' | 'size' | 'isCompressed' | 'storedSize'> {
  format: PackedFormat | 'plain';
  /** Decompressed. */
  read(): Uint8Array;
}

function plainBlock(bytes: Uint8Array, position: number, clip: number): Block {
  const layout = [data(bytes.length, 'one element, too large to share a node')];
  const about = { name: 'element', role: 'value', group: `#${position}`, value: shown(bytes, clip) } as const;
  return {
    format: 'plain',
    size: bytes.length,
    fields: [new FieldCutter(bytes, clip).cut(0, layout, about)],
  };
}

/** `parts` gives the nodes afresh each time; there is at least one. */
export function dissectQuicklist(
  parts: () => Iterable<ListPart>,
  view: View,
  thresholds: Thresholds,
): Dissection {
  const tail = lastOf(numbered(parts())) as Numbered<ListPart>;
  const nodeCount = tail.index + 1;
  const page = pageOf(view, tail.first + tail.count, UNITS.list);
  const nodes = nodesAround(numbered(parts()), page).map(({ node: { read, ...node }, share }) => {
    if (!share) return node;
    if (node.format === 'plain') return { ...node, block: plainBlock(read(), node.first, view.clip) };
    return {
      ...node,
      block: rowsOf(new Packed(node.format, read(), view.clip), COLUMNS.list, share, node.first),
    };
  });
  return {
    facts: { elements: page.total, nodes: nodeCount },
    headroom: tail.format === 'plain' ? [] : fillGauges(thresholds, tail.size, tail.count, true),
    page,
    structure: { kind: 'quicklist', nodeCount, nodes },
  };
}
