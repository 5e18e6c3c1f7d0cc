import type { Int64, Slice } from '@russet/bytes';
import {
  ARRAY,
  ArrayCursor,
  type ArraySliceDescription,
  indexDistance,
  indexPlus,
  MAX_ARRAY_INDEX,
  parseUnsigned,
  type ReadonlySparseArray,
  type SparseArray,
} from '@russet/containers/internals';
import { toCell } from '@russet/rdb';
import { formatCount, plural } from '../common/text';
import { type Alignment, alignmentOf, printOf } from './changes';
import { shown } from './fields';
import type { Changeable, Dissection, Gauge, View } from './model';
import { pageOf } from './pages';
import { type Anatomist, type Occasion, type Specimen, type Spot, soughtBy } from './specimen';

export interface ArrayElement extends Changeable {
  at: number;
  index: string;
  value: string;
  /** Whether the slot only points at the text. */
  hasBlock: boolean;
  /** How the slot holds it, as a phrase. */
  form: string;
  isSought: boolean;
}

/** Slots in a row that hold nothing. In a dense slice they are holes, with an index. */
export interface EmptySlots {
  count: number;
  index?: string;
}

export interface SliceAnatomy {
  title: string;
  remark: string;
  slots: (ArrayElement | EmptySlots)[];
}

export interface ArrayStructure {
  kind: 'array';
  slices: SliceAnatomy[];
}

type Memory = { prints: number[] };

const PAGE_ELEMENTS = 32;
/** Each can have a slice to itself. */
const SCATTERED_PAGE_ELEMENTS = 8;

const FORMS = {
  inline: 'inside its 8-byte slot',
  packed: 'inside its slot, two digits to a byte',
  block: 'in a block that its slot points at',
};

const indexText = (index: Int64) => index.toLocaleString('en-US');

function indexIn(text: Slice | undefined): Int64 | undefined {
  const index = text && parseUnsigned(text.bytes, text.start, text.end);
  return index !== undefined && index <= MAX_ARRAY_INDEX ? index : undefined;
}

function soughtIndex(view: View, occasion: Occasion): Int64 | undefined {
  const index = indexIn(soughtBy(view, occasion, /^arm?get$/));
  if (view.sought !== undefined && index === undefined)
    throw new RangeError(`An index is a whole number from 0 to ${MAX_ARRAY_INDEX}.`);
  return index;
}

function slotsOf(
  { rank, count, capacity, windowStart, elements }: ArraySliceDescription,
  view: View,
  alignment: Alignment | undefined,
  sought: Int64 | undefined,
): SliceAnatomy['slots'] {
  const slots: SliceAnatomy['slots'] = [];
  const holes = (from: Int64, to: Int64) => {
    if (windowStart !== undefined && from < to)
      slots.push({ index: `${from}`, count: indexDistance(from, to) });
  };
  let next = elements[0].rank === rank ? (windowStart ?? 0) : elements[0].index;
  for (const { rank: at, index, value, form } of elements) {
    holes(next, index);
    next = indexPlus(index, 1);
    slots.push({
      at,
      index: `${index}`,
      value: shown(value, view.clip),
      hasBlock: form === 'block',
      form: FORMS[form],
      isChanged: alignment?.isNew(at),
      isSought: index === sought,
    });
  }
  if (elements[elements.length - 1].rank < rank + count - 1) return slots;
  if (windowStart !== undefined) holes(next, indexPlus(windowStart, capacity));
  else if (count < capacity) slots.push({ count: capacity - count });
  return slots;
}

function remarkOn({ count, capacity, windowStart }: ArraySliceDescription): string {
  const used = `${formatCount(count)} of ${plural(capacity, 'slot')} in use`;
  return windowStart === undefined
    ? `sparse: ${used}`
    : `dense, from index ${indexText(windowStart)}: ${used}`;
}

class Slices implements Specimen<Memory> {
  constructor(
    private readonly array: ReadonlySparseArray,
    private readonly sparseLimit: number,
  ) {}

  remember(): Memory {
    const prints: number[] = [];
    for (const at = new ArrayCursor().open(this.array, 0, MAX_ARRAY_INDEX); at.next(); )
      prints.push(printOf(at.value, undefined, Number(at.index)));
    return { prints };
  }

  locate(view: View, occasion: Occasion<Memory>): Spot | undefined {
    const position = view.sought ? undefined : alignmentOf(occasion.change)?.position;
    if (position !== undefined) return { position };
    const index = soughtIndex(view, occasion);
    return index === undefined
      ? undefined
      : { position: this.rankOf(index), isFound: this.array.holds(index) };
  }

  dissect(view: View, occasion: Occasion<Memory>): Dissection {
    const { size, length, nextIndex, directory } = this.array;
    const most = directory.size > Math.max(4, size / 8) ? SCATTERED_PAGE_ELEMENTS : PAGE_ELEMENTS;
    const page = pageOf(view.isAligned ? { ...view, count: most } : view, size, 'elements');
    const { slices, sliceSize } = this.array.describe(page.from, page.count);
    const alignment = alignmentOf(occasion.change);
    const sought = soughtIndex(view, occasion);
    return {
      facts: {
        elements: size,
        length: indexText(length),
        slices: directory.size,
        'next insert': indexText(nextIndex),
      },
      headroom: this.gauges(slices),
      page,
      structure: {
        kind: 'array',
        slices: slices.map((slice) => ({
          title: `Indexes ${indexText(slice.base)} to ${indexText(indexPlus(slice.base, sliceSize - 1))}`,
          remark: remarkOn(slice),
          slots: slotsOf(slice, view, alignment, sought),
        })),
      },
      seeks: 'index',
      finding: sought === undefined ? undefined : this.findingOf(sought),
    };
  }

  /** The elements before an index. */
  private rankOf(index: Int64): number {
    const { array } = this;
    const base = array.directory.baseOf(index);
    let rank = 0;
    for (const slice of array.directory) if (slice.base < base) rank += slice.count;
    for (const at = new ArrayCursor().open(array, base, index); at.next() && at.index < index; ) rank++;
    return rank;
  }

  /** Of the fullest sparse slice on the page. */
  private gauges(slices: ArraySliceDescription[]): Gauge[] {
    const used = Math.max(...slices.map(({ count, windowStart }) => (windowStart === undefined ? count : 0)));
    const gauge = { measure: 'elements in a slice', used, limit: this.sparseLimit, outcome: 'a dense slice' };
    return used > 0 ? [{ ...gauge, setting: 'array-sparse-kmax' }] : [];
  }

  private findingOf(index: Int64): string {
    const { directory } = this.array;
    const slice = directory.find(index);
    const place = `Index ${indexText(index)} is offset ${formatCount(directory.offsetOf(index))} of the slice from ${indexText(directory.baseOf(index))}`;
    if (slice === undefined) return `${place}. There is no such slice, so it is a hole.`;
    const way = slice.isDense
      ? 'It is dense, so a subtraction'
      : 'It is sparse, so a binary search of its offsets';
    return `${place}. ${way} finds ${this.array.holds(index) ? 'the slot' : 'a hole'}.`;
  }
}

export const ARRAYS: Anatomist = {
  type: 'array',
  live: (entry) => new Slices(entry.as(ARRAY).array, entry.context.limits.arraySparseKmax),
  stored(value) {
    const { object, context } = toCell(value);
    return new Slices(object as SparseArray, context.limits.arraySparseKmax);
  },
};
