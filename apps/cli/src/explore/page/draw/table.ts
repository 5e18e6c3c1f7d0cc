import type { Bucket, TableEntry, TableStructure, Visit } from '../../../anatomy/table';
import { formatCount, plural } from '../../../common/text';
import { type Child, html, shortened, svg } from '../dom';
import { box, CHARACTER_WIDTH, canvas, changed, type Easel, figure, label, sideBySide } from './shapes';

const LEVEL = 46;
const NODE_HEIGHT = 24;
/** A tree that would be tighter than this is left to its chain. */
const LEAST_PITCH = 20;
const MOST_PITCH = 56;
/** A lone table with more buckets than this on the page is set in columns. */
const COLUMN_BUCKETS = 8;

type Table = TableStructure['tables'][number];

const VISITS = { passed: 'taken', found: 'found' };
const marksOf = (entry: TableEntry, visit?: Visit) => `${changed(entry)}.${visit ? VISITS[visit] : ''}`;

function drawEntry(entry: TableEntry, why: string): Child {
  const { name, value, note } = entry;
  const about = value === undefined ? name : `${name} = ${value}`;
  const text = value === undefined ? name : `${name} = ${shortened(value, 20)}`;
  const tip = [about, note, why].filter(Boolean).join('\n');
  return html(
    'span.hop',
    {},
    html(
      `span.chip.entry.${marksOf(entry, entry.visit)}`,
      { 'data-tip': tip },
      text,
      note && html('small', {}, note),
    ),
  );
}

/** Each entry has a column of its own, in the order of the chain. */
function drawTree({ index, entries }: Bucket, { width }: Easel): Child {
  const pitch = Math.min(MOST_PITCH, width / (entries.length + 1));
  if (!entries[0]?.branch || pitch < LEAST_PITCH) return undefined;
  const xOf = (position: number) => (position + 1) * pitch;
  const yOf = (position: number) => 4 + NODE_HEIGHT / 2 + (entries[position].branch?.depth ?? 0) * LEVEL;
  const links = entries.map(({ branch }, i) => {
    if (branch?.parent === undefined) return undefined;
    return svg(`path.link.${branch.visit ? 'taken' : ''}`, {
      d: `M${xOf(branch.parent)} ${yOf(branch.parent)}L${xOf(i)} ${yOf(i)}`,
    });
  });
  const nodes = entries.map((entry, i) => {
    const colour = entry.branch?.isRed ? 'red' : 'black';
    const text = shortened(entry.name, Math.floor((2 * pitch - 12) / CHARACTER_WIDTH));
    const size = [...text].length * CHARACTER_WIDTH + 10;
    return svg(
      `g.shape.${colour}.${marksOf(entry, entry.branch?.visit)}`,
      { 'data-tip': `${entry.name}\na ${colour} node; lesser names are to its left` },
      box(xOf(i) - size / 2, yOf(i) - NODE_HEIGHT / 2, size, NODE_HEIGHT),
      label(xOf(i), yOf(i), text, 'mono'),
    );
  });
  const height = Math.max(...entries.map((_, i) => yOf(i))) + NODE_HEIGHT / 2 + 4;
  const remark = `a red-black tree over its ${entries.length} entries`;
  return figure(
    `Bucket ${formatCount(index)}`,
    remark,
    canvas((entries.length + 1) * pitch, height, links, nodes),
  );
}

/** `rehashIndex` is -1 unless this table is being emptied. */
function drawBuckets({ bucketCount, buckets }: Table, rehashIndex: number, isAlone: boolean): Child {
  const rows = buckets.map(({ index, at, isSearched, entries }) => {
    const isMoved = index < rehashIndex;
    const tip = `Bucket ${index}\n${isMoved ? 'already moved to the new table' : plural(entries.length, 'entry', 'entries')}`;
    const chain = entries.map((entry) => drawEntry(entry, `its hash & ${bucketCount - 1} is ${index}`));
    return html(
      'div.chain',
      { 'data-at': at },
      html(
        `span.chip.bucket.${isMoved ? 'moved' : ''}.${isSearched ? 'taken' : ''}`,
        { 'data-tip': tip },
        `${index}`,
      ),
      html('div.hops', {}, chain, index === rehashIndex && html('span.marker', {}, 'rehashidx')),
    );
  });
  const isSplit = isAlone && buckets.length > COLUMN_BUCKETS;
  return rows.length > 0
    ? html(`div.chains.${isSplit ? 'split' : ''}`, {}, rows)
    : html('small', {}, 'Nothing on this page.');
}

export function drawTable({ tables, rehashIndex }: TableStructure, easel: Easel): Child {
  const titles = tables.length > 1 ? ['Old table', 'New table'] : ['Hash table'];
  const drawOne = (table: Table, i: number) => {
    const { bucketCount, buckets } = table;
    const remark = `${plural(bucketCount, 'bucket')}${buckets.length < bucketCount ? '; empty ones are left out' : ''}`;
    return figure(titles[i], remark, drawBuckets(table, i === 0 ? rehashIndex : -1, tables.length === 1));
  };
  return [
    tables.flatMap(({ buckets }) => buckets).map((bucket) => drawTree(bucket, easel)),
    sideBySide(tables.map(drawOne)),
  ];
}
