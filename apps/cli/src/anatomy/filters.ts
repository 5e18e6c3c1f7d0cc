// Bloom and cuckoo filters.
import type { BloomFilter, CuckooFilter } from '@russet/probabilistic';
import { BLOOM, CUCKOO } from '@russet/probabilistic/extension';
import { formatCount, plural } from '../common/text';
import { Cells, type Layout } from './cells';
import { extensionAnatomist } from './specimen';

const PAGE_BYTES = 64;
const PAGE_SLOTS = 128;

const percent = (share: number) => `${Number((share * 100).toPrecision(3))}%`;

function bloomLayout(filter: BloomFilter): Layout {
  const { layers, isScaling } = filter;
  const newest = layers[layers.length - 1];
  return {
    noun: 'bit',
    unit: 'bytes',
    cellBytes: 1,
    pageCells: PAGE_BYTES,
    lookups: /^bf\.(add|m?exists)$/,
    facts: { items: filter.size, layers: layers.length, expansion: isScaling ? filter.expansion : 'none' },
    headroom: [
      {
        measure: layers.length > 1 ? 'items in the newest layer' : 'items',
        used: newest.items,
        limit: newest.shape.capacity,
        outcome: isScaling ? 'a new layer' : 'an error',
      },
    ],
    arrays: layers.map((layer, i) => {
      const { bits, hashes, errorRate } = layer.shape;
      return {
        name: `Layer ${i}`,
        remark: `${formatCount(bits)} bits, ${hashes} for each item; about ${percent(errorRate)} false positives when full`,
        bytes: layer.slice().view(),
      };
    }),

    read: ([byte]) =>
      Array.from({ length: 8 }, (_, bit) => {
        const value = (byte >> bit) & 1;
        return { value, text: `${value}`, meaning: value ? 'set' : 'clear', isFree: value === 0 };
      }),

    search(item) {
      const byLayer = filter.probes(item).map((bits, array) =>
        bits.map((bit) => {
          const [cell, slot] = [Math.floor(bit / 8), bit % 8];
          return { array, cell, slot, hits: (layers[array].byte(cell) >> slot) & 1 ? [slot] : [] };
        }),
      );
      const reporter = byLayer.findLastIndex((looks) => looks.every(({ hits }) => hits.length > 0));
      const where = (words: string) => (layers.length > 1 ? ` in ${words}` : '');
      return {
        looks: byLayer.flat(),
        decisive: reporter < 0 ? layers.length - 1 : reporter,
        finding: (name) =>
          reporter < 0
            ? `At least one bit of ${name} is clear${where('every layer')}, so it was never added.`
            : `All the bits of ${name} are set${where(`layer ${reporter}`)}, so the filter says that it is there.`,
      };
    },
  };
}

function cuckooLayout(filter: CuckooFilter): Layout {
  const { tables, bucketSize } = filter;
  const slots = tables.reduce((sum, { length }) => sum + length, 0);
  return {
    noun: 'bucket',
    unit: 'buckets',
    cellBytes: bucketSize,
    pageCells: Math.ceil(PAGE_SLOTS / bucketSize),
    lookups: /^cf\.(add|addnx|m?exists|count|del)$/,
    facts: { items: filter.size, slots, tables: tables.length, expansion: filter.expansion || 'none' },
    headroom: [],
    arrays: tables.map((table, i) => ({
      name: `Table ${i}`,
      remark: `${plural(table.buckets, 'bucket')} of ${plural(bucketSize, 'slot')}`,
      bytes: table.slice().view(),
    })),

    read: (bucket) =>
      Array.from(bucket, (value, slot) => ({
        value,
        text: value ? `${value}` : '·',
        meaning: `slot ${slot} ${value ? `holds the fingerprint ${value}` : 'is free'}`,
        isFree: value === 0,
      })),

    search(item) {
      const { fingerprint, buckets } = filter.probes(item);
      const looks = buckets.flatMap((pair, array) =>
        [...new Set(pair)].map((cell) => {
          const held = tables[array].slice(cell * bucketSize, (cell + 1) * bucketSize).view();
          return { array, cell, hits: [...held.keys()].filter((slot) => held[slot] === fingerprint) };
        }),
      );
      const hit = looks.findLast(({ hits }) => hits.length > 0);
      const outcome = hit
        ? 'one of its buckets, so the filter says that it is there'
        : 'none of its buckets, so it is not there';
      return {
        looks,
        decisive: hit?.array ?? tables.length - 1,
        finding: (name) => `The fingerprint of ${name} is ${fingerprint}. That is in ${outcome}.`,
      };
    },
  };
}

export const BLOOM_FILTERS = extensionAnatomist(BLOOM, (filter) => new Cells(bloomLayout(filter)));
export const CUCKOO_FILTERS = extensionAnatomist(CUCKOO, (filter) => new Cells(cuckooLayout(filter)));
