import { allocating, NO_BYTES, Slice, wordAddressable } from '@russet/bytes/internals';
import type { Command } from '../catalog/command';

/*
 * Commands that wait, as bytes, so that millions cost no more than they did on the wire. None spans two chunks.
 *
 *     | command id: 4 | argument count: 4 | length: 4 | argument | length: 4 | argument | ...
 */
const WORD = 4;
const FIRST_CHUNK_BYTES = 2048;
const MAX_CHUNK_BYTES = 1024 * 1024;
/** Lists of up to this many arguments are reused. */
const KEPT_ARGUMENTS = 64;

/** What one queue leaves to the next in its engine, since making these costs more than a short transaction. */
export class QueueSupplies {
  chunk: Uint8Array | undefined = undefined;
  readonly lists: Slice[][] = [];
}

export class CommandQueue {
  length = 0;
  /** The memory that it holds. */
  bytes = 0;
  /** Each ends where its commands do. */
  private chunks: Slice[] = [];

  constructor(private readonly supplies: QueueSupplies) {}

  /** Throws `OutOfMemoryError`, and has then added nothing. */
  add(command: Command, args: Slice[]): void {
    let size = WORD * (2 + args.length);
    for (let i = 0; i < args.length; i++) size += args[i].length;
    const chunk = this.chunkWithRoom(size);
    const { bytes } = chunk;
    let at = writeWord(bytes, writeWord(bytes, chunk.end, command.id), args.length);
    for (let i = 0; i < args.length; i++) at = args[i].copyTo(bytes, writeWord(bytes, at, args[i].length));
    chunk.end = at;
    this.length++;
  }

  /** Hands over each command once, by its id. The arguments are valid only during the call. */
  drain(visit: (commandId: number, args: Slice[]) => void): void {
    const { chunks } = this;
    for (const { bytes, end } of chunks) {
      for (let at = 0; at < end; ) {
        const id = wordAt(bytes, at);
        const args = this.listOf(wordAt(bytes, at + WORD));
        at += 2 * WORD;
        for (let i = 0; i < args.length; i++)
          at = args[i].point(bytes, at + WORD, at + WORD + wordAt(bytes, at)).end;
        visit(id, args);
      }
    }
    if (this.bytes === FIRST_CHUNK_BYTES) this.supplies.chunk = chunks[0].bytes;
    else this.supplies.lists.length = 0;
    this.chunks = [];
  }

  private chunkWithRoom(size: number): Slice {
    const { chunks, supplies } = this;
    const last = chunks.at(-1);
    if (last !== undefined && last.end + size <= last.bytes.length) return last;
    const capacity = Math.max(size, FIRST_CHUNK_BYTES, Math.min(this.bytes, MAX_CHUNK_BYTES));
    const spare = capacity === FIRST_CHUNK_BYTES ? supplies.chunk : undefined;
    const chunk = new Slice(spare ?? allocating(() => wordAddressable(capacity)), 0, 0);
    if (spare !== undefined) supplies.chunk = undefined;
    chunks.push(chunk);
    this.bytes += capacity;
    return chunk;
  }

  private listOf(count: number): Slice[] {
    const { lists } = this.supplies;
    const list = lists[count] ?? Array.from({ length: count }, () => new Slice(NO_BYTES));
    if (count <= KEPT_ARGUMENTS) lists[count] = list;
    return list;
  }
}

function writeWord(bytes: Uint8Array, at: number, word: number): number {
  for (let i = 0; i < WORD; i++) bytes[at + i] = word >> (8 * i);
  return at + WORD;
}

function wordAt(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
}
