import {
  INT64_TEXT_LENGTH,
  intsetCount,
  intsetGet,
  ListpackReader,
  listpackCount,
  listpackSeek,
  type Ref,
  Slice,
  writeDecimal,
} from '@russet/bytes/internals';
import { Encoding } from '../cell';
import { type EntryTable, readKey } from '../dict';
import { ElementCursor } from '../element-cursor';

/** In an intset a place is an index, and in a listpack a position. */
export class SetCursor extends ElementCursor {
  member = new Slice();
  private readonly reader = new ListpackReader();
  private readonly digits = new Uint8Array(INT64_TEXT_LENGTH);

  get size(): number {
    const { cell, table } = this;
    if (table !== undefined) return table.size;
    const { bytes, start } = cell;
    return cell.encoding === Encoding.SetIntset ? intsetCount(bytes, start) : listpackCount(bytes, start);
  }

  get table(): EntryTable | undefined {
    return this.cell.object as EntryTable | undefined;
  }

  protected placeOf(index: number): number {
    const { bytes, start, encoding } = this.cell;
    if (encoding === Encoding.SetListpack) return listpackSeek(bytes, start, index);
    return index < intsetCount(bytes, start) ? index : -1;
  }

  protected loadFlat(place: number): number {
    const { bytes, start, encoding } = this.cell;
    if (encoding === Encoding.SetListpack) {
      this.member = this.reader.read(bytes, start, place);
      return this.reader.next;
    }
    this.member.point(this.digits, 0, writeDecimal(this.digits, 0, intsetGet(bytes, start, place)));
    return this.placeOf(place + 1);
  }

  protected loadEntry(entry: Ref): void {
    readKey(this.cell.context.heap, entry, this.member);
  }
}
