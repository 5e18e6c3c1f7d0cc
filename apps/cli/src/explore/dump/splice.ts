// Makes RDB files out of the records of others, which are passed on unread.
import { Crc64 } from '@russet/bytes';
import { type RdbRecord, readRdb } from '@russet/rdb';
import { blobOf, chunksOf, type Job, type Origin, type Range } from './origin';
import { scan } from './scan';

const END = 0xff;

/** The end of a file that has no checksum. */
export const UNCHECKED_END = Uint8Array.of(END, 0, 0, 0, 0, 0, 0, 0, 0);

/** The record that selects a database. */
export function selectRecord(db: number): Uint8Array {
  return Uint8Array.of(0xfe, 0x80, db >>> 24, db >>> 16, db >>> 8, db);
}

/** Adds a record to ranges in ascending order. */
export function extend(ranges: Range[], { offset, size }: RdbRecord): void {
  const last = ranges.at(-1);
  if (last?.end === offset) last.end += size;
  else ranges.push({ start: offset, end: offset + size });
}

export async function cut(origin: Origin, ranges: Range[]): Promise<Blob> {
  const parts = [];
  for (const range of ranges) parts.push(await blobOf(origin, range));
  return new Blob(parts);
}

function without({ start, end }: Range, holes: Range[]): Range[] {
  const inside = holes
    .filter((hole) => hole.start >= start && hole.end <= end)
    .sort((a, b) => a.start - b.start);
  return [...inside, { start: end }]
    .map((hole, i) => ({ start: inside[i - 1]?.end ?? start, end: hole.start }))
    .filter((range) => range.start < range.end);
}

/** Two files: what an engine with these modules' types can hold, and the rest. */
export async function divide(
  job: Job,
  origin: Origin,
  types: string[],
): Promise<[held: Blob, foreign: Blob]> {
  const held: Range[] = [];
  const foreign: Range[] = [];
  const visit = (record: RdbRecord) => {
    if (record.kind === 'key') {
      const { module } = record.value;
      extend(record.metadata || (module && !types.includes(module.name)) ? foreign : held, record);
    } else if (record.kind === 'module-aux') {
      extend(foreign, record);
    } else if (record.kind !== 'end') {
      extend(held, record);
      if (/^(header|select|template)$/.test(record.kind)) extend(foreign, record);
    }
  };
  await scan(job, origin, { visit });
  const fileOf = async (ranges: Range[]) => new Blob([await cut(origin, ranges), UNCHECKED_END]);
  return [await fileOf(held), await fileOf(foreign)];
}

/** Where the records of a file lie, for `merge`. */
export interface Outline {
  version: number;
  header: Range;
  /** Between the header and the first database, and from there to the end record. */
  opening: Range;
  databases: Range;
  /** The auxiliary fields and the functions, which an engine writes for itself. */
  superseded: Range[];
}

/** One file of an engine's `snapshot` and what is left of another file once `taken` is gone from it. */
export async function merge(
  job: Job,
  origin: Origin,
  outline: Outline,
  { snapshot, taken }: { snapshot: Uint8Array<ArrayBuffer>; taken: Range[] },
): Promise<Blob> {
  const holes = [...outline.superseded, ...taken];
  const kept = (range: Range) => cut(origin, without(range, holes));
  const [start] = readRdb(snapshot);
  const isNewer = start.kind === 'header' && start.version > outline.version;
  // Modules' data must stay before or after all the keys, so the engine's go in the middle.
  const body = new Blob([
    isNewer ? snapshot.subarray(0, start.size) : await kept(outline.header),
    await kept(outline.opening),
    snapshot.subarray(start.size, -UNCHECKED_END.length),
    await kept(outline.databases),
    Uint8Array.of(END),
  ]);
  const crc = new Crc64();
  for await (const chunk of chunksOf(job, body)) crc.update(chunk);
  const checksum = new Uint8Array(8);
  crc.writeTo(checksum, 0);
  return new Blob([body, checksum]);
}
