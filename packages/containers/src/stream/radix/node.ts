import { type Heap, int32At, offsetOf, type Ref, setInt32At, uint16At } from '@russet/bytes/internals';

/**
 * A radix tree node, in a heap block. Numbers are little-endian.
 *
 *     | value: i32 | label length: u32 | edge count: u16 | label | edges: (kind: u8, target: i32)... |
 *
 * A run has one edge, taken by matching its whole label. A branch has one edge for each byte of its
 * label, in ascending order. So a run of one byte is also a branch with one edge.
 *
 * There are no leaf nodes: the last edge of a key holds the value itself. Only a key that longer keys
 * continue has its value in a node, the one that follows its last byte. 0 is no value.
 */
const LABEL_LENGTH = 4;
const EDGE_COUNT = 8;
const LABEL = 10;
const EDGE_BYTES = 5;

export enum EdgeKind {
  /** Only above the root of an empty tree. */
  Nothing,
  Node,
  Value,
}

export function nodeSize(labelLength: number, edgeCount: number): number {
  return LABEL + labelLength + edgeCount * EDGE_BYTES;
}

/** A reusable window on one node. */
export class RadixNode {
  ref: Ref = 0;
  bytes: Uint8Array = new Uint8Array(0);
  labelStart = 0;
  labelEnd = 0;
  edgeCount = 0;
  private view: DataView = new DataView(this.bytes.buffer);

  open(heap: Heap, ref: Ref): this {
    const start = offsetOf(ref);
    this.ref = ref;
    this.bytes = heap.bytes(ref);
    this.view = heap.view(ref);
    this.labelStart = start + LABEL;
    this.labelEnd = this.labelStart + int32At(this.view, start + LABEL_LENGTH);
    this.edgeCount = uint16At(this.view, start + EDGE_COUNT);
    return this;
  }

  /** Writes the header of a new node. Its label and edges are the caller's to fill. */
  format(heap: Heap, ref: Ref, value: number, labelLength: number, edgeCount: number): this {
    const view = heap.view(ref);
    const start = offsetOf(ref);
    setInt32At(view, start, value);
    setInt32At(view, start + LABEL_LENGTH, labelLength);
    view.setUint16(start + EDGE_COUNT, edgeCount, true);
    return this.open(heap, ref);
  }

  get value(): number {
    return int32At(this.view, this.labelStart - LABEL);
  }

  set value(value: number) {
    setInt32At(this.view, this.labelStart - LABEL, value);
  }

  get labelLength(): number {
    return this.labelEnd - this.labelStart;
  }

  get isRun(): boolean {
    return this.edgeCount === 1;
  }

  /** How many bytes of a key one of its edges stands for. */
  get stride(): number {
    return this.isRun ? this.labelLength : 1;
  }

  kind(edge: number): EdgeKind {
    return this.bytes[this.edgeStart(edge)];
  }

  target(edge: number): number {
    return int32At(this.view, this.edgeStart(edge) + 1);
  }

  setEdge(edge: number, kind: EdgeKind, target: number): void {
    this.bytes[this.edgeStart(edge)] = kind;
    setInt32At(this.view, this.edgeStart(edge) + 1, target);
  }

  /** Of a branch: the first edge whose byte is not below `byte`, or the edge count. */
  lowerBound(byte: number): number {
    let low = 0;
    for (let high = this.edgeCount; low < high; ) {
      const middle = (low + high) >> 1;
      if (this.bytes[this.labelStart + middle] < byte) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Of a run: how many of its bytes `key` has from `at` on. */
  sharedLength(key: Uint8Array, at: number, end: number): number {
    const { bytes, labelStart } = this;
    const limit = Math.min(this.labelLength, end - at);
    let shared = 0;
    while (shared < limit && bytes[labelStart + shared] === key[at + shared]) shared++;
    return shared;
  }

  /** Makes this branch one edge wider, in place: its block must have the room. */
  insertEdge(edge: number, byte: number): void {
    const gap = this.edgeStart(edge);
    this.bytes.copyWithin(gap + 1 + EDGE_BYTES, gap, this.edgeStart(this.edgeCount));
    this.bytes.copyWithin(this.labelStart + edge + 1, this.labelStart + edge, gap);
    this.bytes[this.labelStart + edge] = byte;
    this.setWidth(this.edgeCount + 1);
  }

  removeEdge(edge: number): void {
    const gap = this.edgeStart(edge);
    this.bytes.copyWithin(this.labelStart + edge, this.labelStart + edge + 1, gap);
    this.bytes.copyWithin(gap - 1, gap + EDGE_BYTES, this.edgeStart(this.edgeCount));
    this.setWidth(this.edgeCount - 1);
  }

  private setWidth(edgeCount: number): void {
    this.edgeCount = edgeCount;
    this.labelEnd = this.labelStart + edgeCount;
    setInt32At(this.view, this.labelStart - LABEL + LABEL_LENGTH, edgeCount);
    this.view.setUint16(this.labelStart - LABEL + EDGE_COUNT, edgeCount, true);
  }

  private edgeStart(edge: number): number {
    return this.labelEnd + edge * EDGE_BYTES;
  }
}
