import { allocating, type Ref } from '@russet/bytes/internals';

const CHUNK_LENGTH = 16384;

/** Blocks that a command gathers. A short list is a plain array; a long one stays out of the JavaScript heap. */
export class RefList {
  length = 0;
  private chunks: Int32Array[] | undefined = undefined;
  private last: Ref[] = [];

  push(ref: Ref): void {
    this.length++;
    if (this.last.push(ref) < CHUNK_LENGTH) return;
    this.chunks ??= [];
    this.chunks.push(allocating(() => new Int32Array(this.last)));
    this.last = [];
  }

  at(index: number): Ref {
    const inChunks = this.length - this.last.length;
    if (index >= inChunks) return this.last[index - inChunks];
    return (this.chunks as Int32Array[])[Math.floor(index / CHUNK_LENGTH)][index % CHUNK_LENGTH];
  }
}
