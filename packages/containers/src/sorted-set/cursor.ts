import { type Ref, Slice } from '@russet/bytes/internals';
import type { Cell } from '../cell';
import type { EntryTable } from '../dict';
import { ElementCursor } from '../element-cursor';
import type { PackedRanking } from './packed';
import { NOWHERE, type Place, type Ranking } from './ranking';
import type { Skiplist } from './skiplist';

/** For scans and random picks, which go through a skiplist's dict and so know no order. */
export class SortedSetCursor extends ElementCursor {
  member = new Slice();
  private place: Place = NOWHERE;

  constructor(
    cell: Cell,
    private readonly packed: PackedRanking,
  ) {
    super(cell);
  }

  get ranking(): Ranking {
    return (this.cell.object as Skiplist | undefined) ?? this.packed;
  }

  get score(): number {
    return this.ranking.scoreAt(this.place);
  }

  get size(): number {
    return this.ranking.size;
  }

  get table(): EntryTable | undefined {
    return (this.cell.object as Skiplist | undefined)?.table;
  }

  protected placeOf(index: number): number {
    return this.packed.placeAt(index);
  }

  protected loadFlat(place: Place): number {
    this.loadEntry(place);
    const next = this.packed.step(place, false);
    return next === NOWHERE ? -1 : next;
  }

  protected loadEntry(place: Ref): void {
    this.place = place;
    this.member = this.ranking.memberAt(place);
  }
}
