import { Crc64, Slice } from '@russet/bytes';

/*
 * OPFS cannot make, rename or remove a file synchronously. So contents lie in numbered slots, `slot-N`, and a table
 * says which slots, end to end, make up each file. It is written to `table-0` and `table-1` in turn, and the
 * sound one with the higher generation counts:
 *
 *   russet-opfs 1\n    <CRC-64 of the JSON, in hex>\n    <JSON>\n    <padding>
 */

const VERSION = 1;
/** With room to spare, a table can be overwritten when the quota is full. */
const BLOCK_BYTES = 4096;

export const TABLE_NAMES = ['table-0', 'table-1'];

/** Paths are relative to the database's folder. */
export interface Names {
  folders: string[];
  files: [path: string, slots: number[]][];
}

export interface NameTable extends Names {
  generation: number;
}

export const slotName = (slot: number) => `slot-${slot}`;

export function slotsAmong(names: string[]): number[] {
  return names.filter((name) => /^slot-(0|[1-9]\d*)$/.test(name)).map((name) => Number(name.slice(5)));
}

function checksumOf(json: string): string {
  const bytes = Slice.from(json).view();
  return new Crc64().update(bytes, 0, bytes.length).value.toString(16);
}

/** It belongs in the table file numbered `generation % 2`. */
export function encodeTable(table: NameTable): Uint8Array {
  const json = JSON.stringify(table);
  const text = Slice.from(`russet-opfs ${VERSION}\n${checksumOf(json)}\n${json}\n`);
  const bytes = new Uint8Array(Math.ceil(text.length / BLOCK_BYTES) * BLOCK_BYTES);
  text.copyTo(bytes, 0);
  return bytes;
}

function decodeTable(bytes: Uint8Array): NameTable | undefined {
  const [header, checksum, json = ''] = String(new Slice(bytes)).split('\n');
  const version = Number(/^russet-opfs (\d+)$/.exec(header)?.[1]);
  if (version > VERSION) throw new Error(`it is in format ${version}, which needs a later release of Russet`);
  return version === VERSION && checksum === checksumOf(json) ? JSON.parse(json) : undefined;
}

/** The table in force, given both files and the slots that exist. Undefined for a new folder, which has no slot yet. */
export function chooseTable(copies: Uint8Array[], present: number[]): NameTable | undefined {
  const sound = copies.map(decodeTable).filter((table) => table !== undefined);
  const table: NameTable | undefined = sound.sort((a, b) => b.generation - a.generation)[0];
  if (table === undefined && present.length > 0) throw new Error('its table of names is missing or damaged');
  for (const [path, slots] of table?.files ?? []) {
    const missing = slots.find((slot) => !present.includes(slot));
    if (missing !== undefined) throw new Error(`${slotName(missing)}, which holds ${path}, is missing`);
  }
  return table;
}
