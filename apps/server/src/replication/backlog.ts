import { copyBytes, type Slice } from '@russet/bytes/internals';

const BLOCK_BYTES = 64 * 1024;

/**
 * The latest bytes of the replication stream, addressed by their offsets in it. Written bytes never
 * change, so every replica's socket is handed views of the same blocks.
 *
 *     start                              end
 *     |  block   |  block   |  block     |
 *     [##########][##########][##########....]
 */
export class Backlog {
  end: number;
  private readonly blocks: Uint8Array[] = [];

  constructor(public start: number) {
    this.end = start;
  }

  append({ bytes, start, end }: Slice): void {
    const { blocks } = this;
    while (start < end) {
      const at = (this.end - this.start) % BLOCK_BYTES;
      if (at === 0) blocks.push(new Uint8Array(BLOCK_BYTES));
      const count = Math.min(end - start, BLOCK_BYTES - at);
      copyBytes(bytes, start, start + count, blocks[blocks.length - 1], at);
      start += count;
      this.end += count;
    }
  }

  /** Whether a reader that has had everything before `offset` can go on from here. */
  reaches(offset: number): boolean {
    return offset >= this.start && offset <= this.end;
  }

  /** The bytes from `offset`, which is before `end`, up to the end of their block. */
  read(offset: number): Uint8Array {
    const distance = offset - this.start;
    const at = distance % BLOCK_BYTES;
    return this.blocks[(distance - at) / BLOCK_BYTES].subarray(at, at + this.end - offset);
  }

  /** Drops the blocks that lie wholly before `offset`. */
  trim(offset: number): void {
    const count = Math.floor((offset - this.start) / BLOCK_BYTES);
    if (count <= 0) return;
    this.blocks.splice(0, count);
    this.start += count * BLOCK_BYTES;
  }

  check(): void {
    if (this.blocks.length !== Math.ceil((this.end - this.start) / BLOCK_BYTES))
      throw new Error("The backlog's blocks do not cover its offsets");
  }
}
