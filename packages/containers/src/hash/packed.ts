// A small hash is one listpack. Once any field has been given a deadline, each has a third element:
// those with a deadline come first, soonest first, and 0 stands for none.
//
//     listpack:    | field | value | field | value | ...
//     listpackex:  | field | value | deadline | ... | field | value | 0 |

import {
  copyBytes,
  LISTPACK_HEADER_SIZE,
  listpackCount,
  listpackElementSize,
  listpackEnd,
  listpackFind,
  listpackFirst,
  listpackInsert,
  listpackInsertPair,
  listpackInteger,
  listpackRelocate,
  listpackReplace,
  listpackSkip,
  listpackWrite,
  type Slice,
  sizeAt,
  spareBytes,
} from '@russet/bytes/internals';
import { type Cell, Encoding } from '../cell';
import { NO_DEADLINE } from './deadline-queue';

/** Holds a field and its value while `setPackedDeadline` moves them. */
const moving = spareBytes();

/** The number of elements to a field. */
export function strideOf(cell: Cell): number {
  return cell.encoding === Encoding.HashListpackEx ? 3 : 2;
}

export function packedSize(cell: Cell): number {
  return (listpackCount(cell.bytes, cell.start) / strideOf(cell)) | 0;
}

/** The position of a field, or -1. */
export function findPacked(cell: Cell, field: Slice): number {
  return listpackFind(cell.bytes, cell.start, LISTPACK_HEADER_SIZE, field, strideOf(cell));
}

/** The deadline of the field at `position`, which may be -1. */
export function packedDeadline(cell: Cell, position: number): number {
  if (cell.encoding !== Encoding.HashListpackEx || position < 0) return NO_DEADLINE;
  return deadlineAt(cell, listpackSkip(cell.bytes, cell.start, position, 2));
}

function deadlineAt({ bytes, start }: Cell, third: number): number {
  return Number(listpackInteger(bytes, start, third)) || NO_DEADLINE;
}

/** Returns whether the field is new. */
export function putPacked(cell: Cell, field: Slice, value: Slice, keepDeadline: boolean): boolean {
  const position = findPacked(cell, field);
  if (position < 0) {
    insert(cell, listpackEnd(cell.bytes, cell.start), field, value, NO_DEADLINE);
    return true;
  }
  listpackReplace(cell, listpackSkip(cell.bytes, cell.start, position, 1), value);
  if (!keepDeadline) setPackedDeadline(cell, position, NO_DEADLINE);
  return false;
}

/** Gives every field of a plain listpack its third element. */
export function addDeadlineColumn(cell: Cell): void {
  for (let position = LISTPACK_HEADER_SIZE, left = packedSize(cell); left > 0; left--) {
    position = listpackInsert(cell, listpackSkip(cell.bytes, cell.start, position, 2), 0);
  }
  cell.holdBytes(Encoding.HashListpackEx, cell.end - cell.start);
}

/** Moves the field at `position` in front of all that expire no sooner, or to the end if it is not to expire. */
export function setPackedDeadline(cell: Cell, position: number, deadline: number): void {
  if (deadline === NO_DEADLINE && packedDeadline(cell, position) === NO_DEADLINE) return;
  const { bytes, start } = cell;
  const pairSize = listpackSkip(bytes, start, position, 2) - position;
  const pair = moving.take(pairSize);
  copyBytes(bytes, start + position, start + position + pairSize, pair, 0);
  const end = listpackEnd(bytes, start);
  let before = deadline === NO_DEADLINE ? end : LISTPACK_HEADER_SIZE;
  while (before < end) {
    const third = listpackSkip(bytes, start, before, 2);
    if (!(deadlineAt(cell, third) < deadline)) break;
    before = third + sizeAt(bytes, start + third);
  }
  const stored = deadline === NO_DEADLINE ? 0 : deadline;
  const oldSize = pairSize + sizeAt(bytes, start + position + pairSize);
  const room = listpackRelocate(cell, position, oldSize, pairSize + listpackElementSize(stored), before);
  copyBytes(pair, 0, pairSize, cell.bytes, cell.start + room);
  listpackWrite(cell.bytes, cell.start, room + pairSize, stored);
}

export function countPackedDueBefore(cell: Cell, time: number): number {
  const { bytes, start } = cell;
  const size = packedSize(cell);
  let count = 0;
  for (let at = listpackFirst(bytes, start); count < size && packedDeadline(cell, at) < time; count++) {
    at = listpackSkip(bytes, start, at, 3);
  }
  return count;
}

function insert(cell: Cell, position: number, field: Slice, value: Slice, deadline: number): void {
  const after = listpackInsertPair(cell, position, field, value);
  if (cell.encoding !== Encoding.HashListpackEx) return;
  listpackInsert(cell, after, deadline === NO_DEADLINE ? 0 : deadline);
}
