import type { Slice } from '../slice';
import { readZiplistHeader, STRING_14, STRING_32, ZiplistCursor } from './ziplist-cursor';

export interface ZiplistDescription {
  totalBytes: number;
  tailOffset: number;
  /** As stated in the header, where 65535 stands for any greater number. */
  count: number;
  entries: {
    /** From the start of the ziplist. */
    offset: number;
    previousSize: number;
    /** The sizes of the entry's three parts, in order. */
    previousSizeBytes: number;
    headBytes: number;
    dataBytes: number;
    encoding: string;
    /** An integer is given as its decimal text. */
    value: Uint8Array;
  }[];
}

function encodingOf({ isInteger, head, dataStart, end }: ZiplistCursor): string {
  if (isInteger) return end === dataStart ? 'uint4' : `int${(end - dataStart) * 8}`;
  return head < STRING_14 ? 'str6' : head < STRING_32 ? 'str14' : 'str32';
}

/** Takes a valid ziplist apart. */
export function describeZiplist(ziplist: Slice): ZiplistDescription {
  const entries: ZiplistDescription['entries'] = [];
  const cursor = new ZiplistCursor();
  for (let more = cursor.first(ziplist); more; more = cursor.next()) {
    entries.push({
      offset: cursor.start - ziplist.start,
      previousSize: cursor.previousSize,
      previousSizeBytes: cursor.headStart - cursor.start,
      headBytes: cursor.dataStart - cursor.headStart,
      dataBytes: cursor.end - cursor.dataStart,
      encoding: encodingOf(cursor),
      value: cursor.value().toBytes(),
    });
  }
  return { ...readZiplistHeader(ziplist), entries };
}
