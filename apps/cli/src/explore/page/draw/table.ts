import type { Item, TableStructure } from '../../../anatomy/model';
import { plural } from '../../../common/text';
import { type Child, html, shortened, svg } from '../dom';
import { arrow, box, canvas, figure, label } from './shapes';

const ROW = 32;
const HEIGHT = 26;
const BUCKET_WIDTH = 44;
const GAP = 20;
const CHARACTER_WIDTH = 7.4;
/** Room for the marker of rehashidx. */
const MARKER_WIDTH = 96;

type Table = TableStructure['tables'][number];

const textOf = ({ name, value }: Item) =>
  shortened(name, 16) + (value === undefined ? '' : ` = ${shortened(value, 12)}`);
const widthOf = (item: Item) => textOf(item).length * CHARACTER_WIDTH + 18;

/** `rehashIndex` is -1 unless this table is being emptied. */
function drawBuckets({ bucketCount, buckets }: Table, rehashIndex: number): Element {
  const left = rehashIndex < 0 ? 4 : MARKER_WIDTH;
  let width = left + BUCKET_WIDTH;
  const rows = buckets.map(({ index, items }, row) => {
    const y = row * ROW + ROW / 2;
    const isMoved = index < rehashIndex;
    const tip = `Bucket ${index}\n${isMoved ? 'already moved to the new table' : plural(items.length, 'entry', 'entries')}`;
    let x = left + BUCKET_WIDTH;
    const chain = items.map((item) => {
      const [from, start] = [x, x + GAP];
      x = start + widthOf(item);
      const about = `${item.name}${item.value === undefined ? '' : ` = ${item.value}`}`;
      const attributes = {
        'data-id': `${bucketCount} ${about}`,
        'data-tip': `${about}\nits hash & ${bucketCount - 1} is ${index}`,
      };
      return [
        arrow(from, start, y),
        svg(
          'g.shape.entry',
          attributes,
          box(start, y - HEIGHT / 2, x - start, HEIGHT),
          label((start + x) / 2, y, textOf(item), 'mono'),
        ),
      ];
    });
    width = Math.max(width, x);
    return [
      index === rehashIndex && [
        label(0, y, 'rehashidx', 'start.marker'),
        arrow(left - 20, left - 3, y, 'taken'),
      ],
      svg(
        `g.shape.bucket.${isMoved ? 'moved' : ''}`,
        { 'data-tip': tip },
        box(left, y - HEIGHT / 2, BUCKET_WIDTH, HEIGHT),
        label(left + BUCKET_WIDTH / 2, y, `${index}`, 'mono'),
      ),
      chain,
    ];
  });
  return canvas(width + 6, buckets.length * ROW, rows);
}

export function drawTable({ tables, rehashIndex }: TableStructure): Child {
  const titles = tables.length > 1 ? ['Old table', 'New table'] : ['Hash table'];
  const drawOne = (table: Table, i: number) =>
    figure(titles[i], plural(table.bucketCount, 'bucket'), drawBuckets(table, i === 0 ? rehashIndex : -1));
  return html('div.side-by-side', {}, tables.map(drawOne));
}
