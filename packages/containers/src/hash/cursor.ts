import { ListpackReader, listpackNext, listpackSeek, type Ref, Slice } from '@russet/bytes/internals';
import { Encoding } from '../cell';
import { type EntryTable, readKey, readValue } from '../dict';
import { ElementCursor } from '../element-cursor';
import { NO_DEADLINE } from './deadline-queue';
import type { FieldTable } from './field-table';
import { packedDeadline, packedSize, strideOf } from './packed';

export class HashCursor extends ElementCursor {
  field = new Slice();
  value = new Slice();
  deadline = NO_DEADLINE;
  private readonly fieldReader = new ListpackReader();
  private readonly valueReader = new ListpackReader();

  get size(): number {
    return this.table?.size ?? packedSize(this.cell);
  }

  get table(): EntryTable | undefined {
    return (this.cell.object as FieldTable | undefined)?.table;
  }

  /** Moves to the field with the earliest deadline. Some field must have one. */
  earliest(): this {
    const fields = this.cell.object as FieldTable | undefined;
    if (fields === undefined) this.loadFlat(this.placeOf(0));
    else this.loadEntry(fields.earliestEntry);
    return this;
  }

  protected placeOf(index: number): number {
    return listpackSeek(this.cell.bytes, this.cell.start, index * strideOf(this.cell));
  }

  protected loadFlat(place: number): number {
    const { cell, fieldReader, valueReader } = this;
    const { bytes, start } = cell;
    this.field = fieldReader.read(bytes, start, place);
    this.value = valueReader.read(bytes, start, fieldReader.next);
    this.deadline = packedDeadline(cell, place);
    const { next } = valueReader;
    return cell.encoding === Encoding.HashListpackEx ? listpackNext(bytes, start, next) : next;
  }

  protected loadEntry(entry: Ref): void {
    const fields = this.cell.object as FieldTable;
    readKey(fields.table.heap, entry, this.field);
    readValue(fields.table.heap, entry, this.value);
    this.deadline = fields.deadlineOf(entry);
  }
}
