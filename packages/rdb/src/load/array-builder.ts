import { Slice } from '@russet/bytes';
import { ARRAY, type Cell, indexPlus, type SparseArray } from '@russet/containers/internals';
import { arrayIndexAt } from '../read/array';
import type { StoredValue } from '../read/stored-value';
import type { Builder } from './builders';

export class ArrayBuilder implements Builder {
  constructor(private readonly cell: Cell) {}

  open(value: StoredValue): void {
    ARRAY.initialise(this.cell);
    (this.cell.object as SparseArray).nextIndex = indexPlus(value.array?.lastInsert ?? -1, 1);
  }

  add(piece: StoredValue): void {
    const array = this.cell.object as SparseArray;
    const text = new Slice();
    for (let rank = 0; rank < piece.length; rank++)
      array.put(arrayIndexAt(piece, rank), piece.converted.at(rank, text));
  }
}
