import { type Heap, offsetOf, popcount, type Ref, Slice } from '@russet/bytes/internals';

const { fround } = Math;

/** A matrix of floats that takes vectors to fewer dimensions, with a row for each of those. It never changes. */
export class Projection {
  private block: Ref;

  /** By default it is the first rows of a Walsh-Hadamard matrix, as in Redis. */
  constructor(
    private readonly heap: Heap,
    readonly inputs: number,
    readonly outputs: number,
    matrix?: Slice,
  ) {
    this.block = heap.allocate(inputs * outputs * 4);
    let at = offsetOf(this.block);
    if (matrix !== undefined) {
      matrix.copyTo(heap.bytes(this.block), at);
      return;
    }
    const view = heap.view(this.block);
    const size = 1 / Math.sqrt(inputs);
    for (let row = 0; row < outputs; row++)
      for (let column = 0; column < inputs; column++, at += 4)
        view.setFloat32(at, popcount(row & column) & 1 ? -size : size, true);
  }

  get matrix(): Slice {
    const at = offsetOf(this.block);
    return new Slice(this.heap.bytes(this.block), at, at + this.inputs * this.outputs * 4);
  }

  get blockBytes(): number {
    return this.heap.capacity(this.block);
  }

  apply(vector: Float32Array): Float32Array {
    const { inputs, outputs } = this;
    const view = this.heap.view(this.block);
    const result = new Float32Array(outputs);
    for (let row = 0, at = offsetOf(this.block); row < outputs; row++) {
      let sum = 0;
      for (let column = 0; column < inputs; column++, at += 4)
        sum = fround(sum + fround(view.getFloat32(at, true) * vector[column]));
      result[row] = sum;
    }
    return result;
  }

  compact(): void {
    if (this.heap.shouldMove(this.block)) this.block = this.heap.relocate(this.block);
  }

  release(): void {
    this.heap.free(this.block);
  }
}
