import {
  type Heap,
  int32At,
  NO_VIEW,
  offsetOf,
  type Ref,
  setInt32At,
  uint16At,
} from '@russet/bytes/internals';

/**
 * A radix tree node, in a heap block. Numbers are little-endian.
 *
 *     | value: i32 | stride: u32 | edge count: u16 | edges: (label: stride bytes, kind: u8, target: i32)... |
 *
 * A run has one edge, taken by matching its whole label. A branch has labels of one byte, in
 * ascending order. So a run of one byte is also a branch with one edge.
 *
 * There are no leaf nodes: the last edge of a key holds the value itself. Only a key that longer keys
 * continue has its value in a node, the one that follows its last byte. 0 is no value.
 */
const STRIDE = 4;
const EDGE_COUNT = 8;
export const FIRST_EDGE = 10;
/** An edge's kind and target. */
const LINK_BYTES = 5;
const BRANCH_EDGE_BYTES = 1 + LINK_BYTES;
/** Up to this many edges, a loop moves them sooner than a call into the runtime. */
const FEW_EDGES = 16;

export enum EdgeKind {
  /** Only above the root of an empty tree. */
  Nothing,
  Node,
  Value,
}

export function nodeSize(stride: number, edgeCount: number): number {
  return FIRST_EDGE + edgeCount * (stride + LINK_BYTES);
}

// A search keeps its node in local variables: the view, and the offset at which the node starts.

export function byteAt(view: DataView, at: number): number {
  return view.getUint8(at);
}

function setByteAt(view: DataView, at: number, byte: number): void {
  view.setUint8(at, byte);
}

function setUint16At(view: DataView, at: number, value: number): void {
  view.setUint16(at, value, true);
}

export function strideOf(view: DataView, start: number): number {
  return int32At(view, start + STRIDE);
}

export function edgeCountOf(view: DataView, start: number): number {
  return uint16At(view, start + EDGE_COUNT);
}

/** Where an edge's label starts. Only a branch has an edge past the first. */
export function labelAt(start: number, edge: number): number {
  return start + FIRST_EDGE + edge * BRANCH_EDGE_BYTES;
}

/** Of a branch: the first edge whose byte is not below `byte`, or the edge count. */
export function lowerBound(view: DataView, start: number, edgeCount: number, byte: number): number {
  // IDs come in ascending order, so most new keys belong at the end.
  let high = edgeCount - 1;
  const greatest = byteAt(view, labelAt(start, high));
  if (greatest <= byte) return greatest < byte ? edgeCount : high;
  let low = 0;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (byteAt(view, labelAt(start, middle)) < byte) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Of a run: how many of its bytes `key` has from `at` on. */
export function sharedLength(
  view: DataView,
  start: number,
  key: Uint8Array,
  at: number,
  end: number,
): number {
  const limit = Math.min(strideOf(view, start), end - at);
  let shared = 0;
  while (shared < limit && byteAt(view, start + FIRST_EDGE + shared) === key[at + shared]) shared++;
  return shared;
}

/** A reusable window on one node. */
export class RadixNode {
  ref: Ref = 0;
  view = NO_VIEW;
  start = 0;
  /** How many bytes of a key one of its edges stands for. */
  stride = 0;
  edgeCount = 0;

  open(heap: Heap, ref: Ref): this {
    const view = heap.view(ref);
    const start = offsetOf(ref);
    this.ref = ref;
    this.view = view;
    this.start = start;
    this.stride = strideOf(view, start);
    this.edgeCount = edgeCountOf(view, start);
    return this;
  }

  /** Writes the header of a new node. Its edges are the caller's to fill. */
  format(heap: Heap, ref: Ref, value: number, stride: number, edgeCount: number): this {
    const view = heap.view(ref);
    const start = offsetOf(ref);
    setInt32At(view, start, value);
    setInt32At(view, start + STRIDE, stride);
    setUint16At(view, start + EDGE_COUNT, edgeCount);
    this.ref = ref;
    this.view = view;
    this.start = start;
    this.stride = stride;
    this.edgeCount = edgeCount;
    return this;
  }

  get value(): number {
    return int32At(this.view, this.start);
  }

  set value(value: number) {
    setInt32At(this.view, this.start, value);
  }

  get isRun(): boolean {
    return this.edgeCount === 1;
  }

  /** Where in its array an edge's label starts. */
  labelStart(edge: number): number {
    return labelAt(this.start, edge);
  }

  /** The first byte of an edge's label. */
  byte(edge: number): number {
    return byteAt(this.view, this.labelStart(edge));
  }

  kind(edge: number): EdgeKind {
    return byteAt(this.view, this.labelStart(edge) + this.stride);
  }

  target(edge: number): number {
    return int32At(this.view, this.labelStart(edge) + this.stride + 1);
  }

  setByte(edge: number, byte: number): void {
    setByteAt(this.view, this.labelStart(edge), byte);
  }

  setEdge(edge: number, kind: EdgeKind, target: number): void {
    const at = this.labelStart(edge) + this.stride;
    setByteAt(this.view, at, kind);
    setInt32At(this.view, at + 1, target);
  }

  /** Makes this branch one edge wider, in place: its block must have the room. */
  insertEdge(heap: Heap, edge: number, byte: number): void {
    const gap = this.labelStart(edge);
    if (edge < this.edgeCount)
      heap.bytes(this.ref).copyWithin(gap + BRANCH_EDGE_BYTES, gap, this.labelStart(this.edgeCount));
    this.setByte(edge, byte);
    setUint16At(this.view, this.start + EDGE_COUNT, ++this.edgeCount);
  }

  removeEdge(heap: Heap, edge: number): void {
    const { view } = this;
    const end = this.labelStart(--this.edgeCount);
    const gap = this.labelStart(edge);
    setUint16At(view, this.start + EDGE_COUNT, this.edgeCount);
    if (this.edgeCount - edge > FEW_EDGES) {
      heap.bytes(this.ref).copyWithin(gap, gap + BRANCH_EDGE_BYTES, end + BRANCH_EDGE_BYTES);
      return;
    }
    for (let at = gap; at < end; at += BRANCH_EDGE_BYTES) {
      setInt32At(view, at, int32At(view, at + BRANCH_EDGE_BYTES));
      setUint16At(view, at + 4, uint16At(view, at + BRANCH_EDGE_BYTES + 4));
    }
  }
}
