// Count-min sketches and Top-K lists: rows in each of which an item has one cell.
import { dataViewOf } from '@russet/bytes/internals';
import type { CountMinSketch, SketchSize, TopK } from '@russet/probabilistic';
import { COUNT_MIN, TOP_K } from '@russet/probabilistic/extension';
import { formatCount, plural } from '../common/text';
import { type CellArray, Cells, type Layout } from './cells';
import { alignmentOf, printOf } from './changes';
import { shown } from './fields';
import type { Dissection, View } from './model';
import { onPage, pageOf } from './pages';
import { extensionAnatomist, type Occasion, type Specimen, type Spot } from './specimen';

const PAGE_CELLS = 64;
const COUNTER_BYTES = 4;
/** A fingerprint and a count. */
const BUCKET_BYTES = 8;
/** Of a name, in a bucket or among the facts. */
const NAME_BYTES = 10;
const LEADERS = 3;

function rowsOf(bytes: Uint8Array, { depth }: SketchSize): CellArray[] {
  const length = bytes.length / depth;
  return Array.from({ length: depth }, (_, row) => ({
    name: `Row ${row}`,
    remark: '',
    bytes: bytes.subarray(row * length, (row + 1) * length),
  }));
}

const sizeText = ({ width, depth }: SketchSize) =>
  `${plural(depth, 'row')} of ${formatCount(width)}, each with its own hash`;

function countMinLayout(sketch: CountMinSketch): Layout {
  const { width, depth, total, counters } = sketch;
  return {
    noun: 'column',
    unit: 'counters',
    matrix: { title: 'Counters', remark: sizeText(sketch) },
    cellBytes: COUNTER_BYTES,
    pageCells: PAGE_CELLS,
    lookups: /^cms\.(incrby|query)$/,
    facts: { width, depth, total: typeof total === 'number' ? total : `${total}` },
    headroom: [],
    arrays: rowsOf(counters.slice().view(), sketch),

    read(cell) {
      const value = dataViewOf(cell).getUint32(0, true);
      return [{ value, text: `${value}`, meaning: `has counted ${formatCount(value)}`, isFree: value === 0 }];
    },

    search(item) {
      const least = sketch.count(item);
      const looks = sketch.probes(item).map((cell, array) => ({
        array,
        cell,
        hits: counters.uint32((array * width + cell) * COUNTER_BYTES) === least ? [0] : [],
      }));
      return {
        looks,
        decisive: looks.findIndex(({ hits }) => hits.length > 0),
        finding: (name) =>
          `The least counter of ${name} is ${formatCount(least)}. Its true count is no higher.`,
      };
    },
  };
}

type Ranked = ReturnType<TopK['ranked']>;

function bucketLayout(topK: TopK, ranked: Ranked): Layout {
  const { k, width, depth, decay, buckets } = topK;
  const nameOf = ({ name }: Ranked[number]) => shown(name.view(), NAME_BYTES);
  const listed = new Map(ranked.map((entry) => [entry.fingerprint, entry]));
  const leaders = ranked.slice(0, LEADERS).map(nameOf).join(', ') || 'none';
  return {
    noun: 'column',
    unit: 'buckets',
    matrix: { title: 'Buckets', remark: sizeText(topK) },
    cellBytes: BUCKET_BYTES,
    pageCells: PAGE_CELLS,
    lookups: /^topk\.(add|incrby|query|count)$/,
    facts: { k, width, depth, decay: `${decay}`, leading: leaders },
    headroom: [],
    arrays: rowsOf(buckets.slice().view(), topK),

    read(cell) {
      const [fingerprint, count] = [0, 4].map((at) => dataViewOf(cell).getUint32(at, true));
      if (count === 0) return [{ value: 0, text: '·', meaning: 'is free', isFree: true }];
      const hex = fingerprint.toString(16).padStart(8, '0');
      const owner = listed.get(fingerprint);
      return [
        {
          value: `${hex} ${count}`,
          text: `${owner ? nameOf(owner) : `#${hex.slice(0, 4)}`} ${count}`,
          meaning: `has counted ${formatCount(count)} for the fingerprint ${hex}`,
          isFree: false,
        },
      ];
    },

    search(item) {
      const { fingerprint, columns } = topK.probes(item);
      const looks = columns.map((cell, array) => ({
        array,
        cell,
        hits: buckets.uint32((array * width + cell) * BUCKET_BYTES) === fingerprint ? [0] : [],
      }));
      const held = looks.filter(({ hits }) => hits.length > 0);
      const count = held.length > 0 ? `, and its count is ${formatCount(topK.count(item))}` : '';
      return {
        looks,
        decisive: held[0]?.array ?? 0,
        finding: (name) =>
          `The fingerprint of ${name} is in ${held.length} of its ${plural(depth, 'bucket')}${count}. ` +
          `It is ${topK.has(item) ? '' : 'not '}in the list.`,
      };
    },
  };
}

type Memory = { prints: number[]; rows: Uint8Array[] };

const PARTS = ['list', 'buckets'];

class TopList implements Specimen<Memory> {
  private readonly ranked: Ranked;
  private readonly buckets: Cells;

  constructor(topK: TopK) {
    this.ranked = topK.ranked();
    this.buckets = new Cells(bucketLayout(topK, this.ranked));
  }

  remember(): Memory {
    const prints = this.ranked.map(({ name, count }) => printOf(name, undefined, count));
    return { prints, rows: this.buckets.remember() };
  }

  locate(view: View, occasion: Occasion<Memory>): Spot | undefined {
    const { part, sought } = view;
    if (part === 'buckets') return this.buckets.locate(view, forBuckets(occasion));
    const position = sought
      ? this.ranked.findIndex(({ name }) => name.equals(sought))
      : alignmentOf(occasion.change)?.position;
    return position === undefined || position < 0 ? undefined : { position, isFound: sought !== undefined };
  }

  dissect(view: View, occasion: Occasion<Memory>): Dissection {
    const buckets = this.buckets.dissect(view, forBuckets(occasion));
    if (view.part === 'buckets') return { ...buckets, parts: { all: PARTS, current: 'buckets' } };
    const page = pageOf(view, this.ranked.length, 'items');
    const before = occasion.change && new Set(occasion.change.before.prints);
    const items = onPage(this.ranked, page).map(({ name, count }) => ({
      name: shown(name.view(), view.clip),
      value: formatCount(count),
      isChanged: before && !before.has(printOf(name, undefined, count)),
    }));
    const remark =
      page.total > 0
        ? 'the most frequent items, each with its count when it was last seen'
        : 'no item has been added';
    return {
      ...buckets,
      page,
      structure: { kind: 'items', remark, first: page.from, items },
      parts: { all: PARTS, current: 'list' },
    };
  }
}

function forBuckets({ change, ...occasion }: Occasion<Memory>): Occasion<Uint8Array[]> {
  return { ...occasion, change: change && { before: change.before.rows, after: change.after.rows } };
}

export const COUNT_MIN_SKETCHES = extensionAnatomist(
  COUNT_MIN,
  (sketch) => new Cells(countMinLayout(sketch)),
);
export const TOP_K_LISTS = extensionAnatomist(TOP_K, (topK) => new TopList(topK));
