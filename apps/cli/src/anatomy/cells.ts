// What filters and sketches have in common: arrays of equal cells, a few of which an item's hashes choose.
import type { Slice } from '@russet/bytes';
import { firstDifference } from './changes';
import { shown } from './fields';
import type { Changeable, Dissection, View } from './model';
import { numbered, pageOf, positionsOn } from './pages';
import { type Occasion, type Specimen, type Spot, soughtBy } from './specimen';

const LISTED_PROBES = 48;

/** A bit, a fingerprint or a counter. */
export interface Slot extends Changeable {
  text: string;
  /** What it holds, in full. */
  meaning: string;
  isFree: boolean;
  /** Whether the item's search read it, and whether it then spoke for the item. */
  visit?: 'passed' | 'found';
}

export interface Cell {
  at: number;
  /** The number of its first bit, its bucket or its column. */
  number: number;
  slots: Slot[];
}

export interface Probe {
  at: number;
  /** Undefined if it reads the whole cell. */
  slot?: number;
  place: string;
  holds: string;
  isHit: boolean;
}

export interface CellsStructure {
  kind: 'cells';
  /** What a cell's number counts. */
  noun: 'bit' | 'bucket' | 'column';
  /** Set if the arrays are the rows of one matrix. */
  matrix?: { title: string; remark: string };
  /** Those that have cells on the page. */
  arrays: { name: string; remark: string; cells: Cell[] }[];
  /** `probes` are all on the page, and the first few of those elsewhere. */
  search?: { item: string; probes: Probe[]; probeCount: number };
}

export interface CellArray {
  name: string;
  remark: string;
  bytes: Uint8Array;
}

/** How a search went. Its cells count from the start of their array. */
export interface Search {
  looks: { array: number; cell: number; slot?: number; hits: number[] }[];
  /** The array that decided it. */
  decisive: number;
  /** Given the item as it is shown. */
  finding(item: string): string;
}

/** `value` tells a changed slot from one that only reads differently. */
export type Reading = Slot & { value: number | string };

export interface Layout
  extends Pick<CellsStructure, 'noun' | 'matrix'>,
    Pick<Dissection, 'facts' | 'headroom'> {
  arrays: CellArray[];
  cellBytes: number;
  /** What a position counts, and how many make a page of the explorer. */
  unit: string;
  pageCells: number;
  /** The commands whose first argument after the key is an item to follow. */
  lookups: RegExp;
  read(cell: Uint8Array): Reading[];
  search(item: Slice): Search;
}

type Memory = Uint8Array[];

export class Cells implements Specimen<Memory> {
  private readonly arrays: (CellArray & { index: number; first: number; count: number })[];

  constructor(private readonly layout: Layout) {
    const { arrays, cellBytes } = layout;
    this.arrays = [...numbered(arrays.map((array) => ({ ...array, count: array.bytes.length / cellBytes })))];
  }

  remember(): Memory {
    return this.arrays.map(({ bytes }) => bytes.slice());
  }

  locate(view: View, occasion: Occasion<Memory>): Spot | undefined {
    const changed = view.sought ? undefined : this.firstChange(occasion);
    if (changed !== undefined) return { position: changed };
    const item = soughtBy(view, occasion, this.layout.lookups);
    if (item === undefined) return undefined;
    const { looks, decisive } = this.layout.search(item);
    const { array, cell } = looks.find((look) => look.array === decisive) ?? looks[0];
    return { position: this.arrays[array].first + cell };
  }

  dissect(view: View, occasion: Occasion<Memory>): Dissection {
    const { noun, matrix, facts, headroom, unit, pageCells, lookups } = this.layout;
    const last = this.arrays[this.arrays.length - 1];
    const page = pageOf(view.isAligned ? { ...view, count: pageCells } : view, last.first + last.count, unit);
    const sought = soughtBy(view, occasion, lookups);
    const search = sought && this.layout.search(sought);
    const item = sought ? shown(sought.view(), view.clip) : '';
    const positions = positionsOn(page);
    const arrays = this.arrays
      .filter(({ first, count }) => first < page.from + page.count && first + count > page.from)
      .map(({ name, remark, index, first, count }) => ({
        name,
        remark,
        cells: positions
          .filter((at) => at >= first && at < first + count)
          .map((at) => this.cellAt(index, at - first, search, occasion.change?.before)),
      }));
    const looks = (search?.looks ?? []).filter(
      ({ array, cell }, i) => i < LISTED_PROBES || positions.includes(this.arrays[array].first + cell),
    );
    const probes = looks.map((look) => this.probeOf(look));
    return {
      facts,
      headroom,
      page,
      structure: {
        kind: 'cells',
        noun,
        matrix,
        arrays,
        search: search && { item, probes, probeCount: search.looks.length },
      },
      seeks: 'item',
      finding: search?.finding(item),
    };
  }

  /** An array that is not there yet counts as empty. */
  private readingsOf(bytes: Uint8Array | undefined, cell: number): Reading[] {
    const { cellBytes, read } = this.layout;
    const padded = new Uint8Array(cellBytes);
    padded.set(bytes?.subarray(cell * cellBytes, (cell + 1) * cellBytes) ?? []);
    return read(padded);
  }

  private numberOf(cell: number, slot = 0): number {
    return this.layout.noun === 'bit' ? cell * 8 + slot : cell;
  }

  private cellAt(array: number, cell: number, search: Search | undefined, before: Memory | undefined): Cell {
    const { bytes, first } = this.arrays[array];
    const old = before && this.readingsOf(before[array], cell);
    const looks = search?.looks.filter((look) => look.array === array && look.cell === cell) ?? [];
    const slots = this.readingsOf(bytes, cell).map(({ value, ...slot }, i): Slot => {
      const look = looks.find((each) => (each.slot ?? i) === i);
      const visit = look && (look.hits.includes(i) ? 'found' : 'passed');
      return { ...slot, visit, isChanged: old && old[i].value !== value };
    });
    return { at: first + cell, number: this.numberOf(cell), slots };
  }

  private probeOf({ array, cell, slot, hits }: Search['looks'][number]): Probe {
    const { name, bytes, first } = this.arrays[array];
    const read = this.readingsOf(bytes, cell).filter((_, i) => (slot ?? i) === i);
    return {
      at: first + cell,
      slot,
      place: `${name.toLowerCase()}, ${this.layout.noun} ${this.numberOf(cell, slot)}`,
      holds: read.map(({ text }) => text).join(' '),
      isHit: hits.length > 0,
    };
  }

  private firstChange({ change }: Occasion<Memory>): number | undefined {
    if (change === undefined) return undefined;
    for (const { bytes, index, first } of this.arrays) {
      const offset = firstDifference(change.before[index] ?? new Uint8Array(bytes.length), bytes);
      if (offset !== undefined)
        return first + Math.floor(Math.min(offset, bytes.length - 1) / this.layout.cellBytes);
    }
    return undefined;
  }
}
