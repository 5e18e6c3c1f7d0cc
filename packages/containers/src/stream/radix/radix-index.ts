import { copyBytes, type Heap, invariant, type Ref, Slice, scratch } from '@russet/bytes/internals';
import type { Footprint } from '../footprint';
import { RadixAppender } from './appender';
import { OWN_VALUE, RadixCursor } from './cursor';
import type { IndexImage } from './image';
import { EdgeKind, lowerBound, nodeSize, RadixNode, sharedLength } from './node';

const MAX_EDGES = 256;

// Scratch space, shared by all indexes: a stream with many consumers has one index for each.
const path = scratch(() => new RadixCursor());
const node = scratch(() => new RadixNode());
const other = scratch(() => new RadixNode());
const fresh = scratch(() => new RadixNode());

/** Copies a run's label to `at` in `fresh`, and returns the offset after it. */
function copyLabel(heap: Heap, run: RadixNode, at: number): number {
  const start = run.labelStart(0);
  return copyBytes(heap.bytes(run.ref), start, start + run.stride, heap.bytes(fresh.ref), at);
}

/** An ordered map from bytes to non-zero 32-bit integers, such as heap addresses, that lives in a heap. */
export class RadixIndex {
  readonly heap: Heap;
  /** An empty run whose edge leads to the root, so that every node has a parent. */
  anchor: Ref;
  size = 0;
  nodeCount = 0;
  /** The index's owner tells it of each change, since a value may change behind the index's back. */
  image: IndexImage | undefined = undefined;
  /** The key at which `compact` carries on. */
  private compactFrom: Slice | undefined = undefined;
  private appender: RadixAppender | undefined = undefined;

  constructor(protected readonly footprint: Footprint) {
    this.heap = footprint.heap;
    this.anchor = footprint.allocate(nodeSize(0, 1));
    fresh.format(this.heap, this.anchor, 0, 0, 1).setEdge(0, EdgeKind.Nothing, 0);
  }

  /** 0 if the key is missing. */
  get(key: Slice): number {
    return path.locate(this, key);
  }

  /** The value of the least key, or 0. */
  first(): number {
    return path.first(this);
  }

  last(): number {
    return path.last(this);
  }

  set(key: Slice, value: number): void {
    if (this.add(key, value) === 0) return;
    const edge = path.edges[path.top];
    this.openLevel(node, path.top);
    if (edge === OWN_VALUE) node.value = value;
    else node.setEdge(edge, EdgeKind.Value, value);
  }

  /** Returns 0, or else the value that the key has already and keeps. */
  add(key: Slice, value: number): number {
    const present = path.locate(this, key);
    if (present !== 0) return present;
    this.openLevel(node, path.top);
    if (path.edges[path.top] === OWN_VALUE) node.value = value;
    else if (node.isRun) this.leaveRun(key, value);
    else this.leaveBranch(key, value);
    this.size++;
    return 0;
  }

  /** As `set`, and far quicker while ascending keys of one length fill an empty index. `settle` must follow the last. */
  append(key: Slice, value: number): void {
    if (this.size === 0) {
      this.appender = new RadixAppender(this, this.footprint, key, value);
    } else if (!this.appender?.add(key, value)) {
      this.settle();
      this.set(key, value);
      return;
    }
    this.size++;
  }

  settle(): void {
    this.appender?.finish();
    this.appender = undefined;
  }

  /** Returns the value that the key had, or 0. */
  delete(key: Slice): number {
    const value = path.locate(this, key);
    if (value === 0) return 0;
    this.size--;
    if (path.edges[path.top] === OWN_VALUE) {
      this.openLevel(node, path.top).value = 0;
      this.joinRuns(path.top - 1);
    } else {
      this.cutEdge(path.top);
    }
    return value;
  }

  /**
   * Moves the nodes on the way to about `budget` keys out of draining pages, and lets `moveValue` do
   * the same for their values. Says whether a whole pass has ended.
   */
  compact(budget: number, moveValue?: (value: number) => number): boolean {
    this.image?.forgetPlace();
    const cursor = new RadixCursor();
    let value = this.compactFrom ? cursor.ceiling(this, this.compactFrom) : cursor.first(this);
    for (; value !== 0 && budget-- > 0; value = cursor.next(this)) {
      for (let level = 1; level <= cursor.top; level++) {
        const moved = this.footprint.relocate(cursor.nodes[level]);
        node.open(this.heap, cursor.nodes[level - 1]).setEdge(cursor.edges[level - 1], EdgeKind.Node, moved);
        cursor.nodes[level] = moved;
      }
      const moved = moveValue?.(value) ?? value;
      if (moved !== value) this.set(new Slice(cursor.key(this)), moved);
    }
    this.compactFrom = value === 0 ? undefined : new Slice(cursor.key(this));
    this.anchor = this.footprint.relocate(this.anchor);
    return value === 0;
  }

  /** Removes up to `budget` keys, and returns what is left of the budget. `take` gets their values, and must use no index. */
  drain(budget: number, take?: (value: number) => void): number {
    this.image?.preserveAll();
    this.settle();
    if (this.size <= budget) return budget - this.clear(take);
    for (; budget > 0 && this.size > 0; budget--) {
      const value = path.last(this);
      this.size--;
      this.cutEdge(path.top);
      take?.(value);
    }
    return budget;
  }

  free(): void {
    this.drain(Number.POSITIVE_INFINITY);
    this.footprint.free(this.anchor);
  }

  check(): void {
    let keys = 0;
    const refs = [this.anchor];
    for (const ref of refs) {
      node.open(this.heap, ref);
      if (node.value !== 0) keys++;
      invariant(ref === this.anchor || node.stride > 0, 'a node has a label');
      invariant(node.isRun || node.stride === 1, 'a branch has a byte for each edge');
      invariant(ref === this.anchor || !this.continuesRun(), 'runs are as long as they can be');
      for (let edge = 0; edge < node.edgeCount; edge++) {
        invariant(edge === 0 || node.byte(edge - 1) < node.byte(edge), 'the bytes of a branch ascend');
        if (node.kind(edge) === EdgeKind.Node) refs.push(node.target(edge));
        else if (node.kind(edge) === EdgeKind.Value) keys++;
        else invariant(this.size === 0, 'only an empty tree has an edge to nothing');
      }
    }
    invariant(keys === this.size && refs.length - 1 === this.nodeCount, 'a tree counts its keys and nodes');
  }

  /** Frees all nodes as they are, and returns how many keys there were. */
  private clear(take?: (value: number) => void): number {
    const { heap, anchor, size } = this;
    if (size === 0) return 0;
    const refs = [anchor];
    for (let ref = refs.pop(); ref !== undefined; ref = refs.pop()) {
      if (node.open(heap, ref).value !== 0) take?.(node.value);
      for (let edge = 0; edge < node.edgeCount; edge++) {
        if (node.kind(edge) === EdgeKind.Node) refs.push(node.target(edge));
        else take?.(node.target(edge));
      }
      if (ref !== anchor) this.freeNode(ref);
    }
    node.open(heap, anchor).setEdge(0, EdgeKind.Nothing, 0);
    this.size = 0;
    return size;
  }

  private openLevel(window: RadixNode, level: number): RadixNode {
    return window.open(this.heap, path.nodes[level]);
  }

  /** Adds a key that parts from the tree within, or right after, the run at the end of the path. */
  private leaveRun(key: Slice, value: number): void {
    const at = key.start + path.consumed;
    const shared = sharedLength(node.view, node.start, key.bytes, at, key.end);
    if (shared === node.stride) {
      this.extendEdge(node, 0, key, at + shared, value);
      return;
    }
    const label = this.heap.bytes(node.ref);
    const parting = node.labelStart(0) + shared;
    let rest: Ref;
    if (at + shared === key.end) {
      rest = this.createRun(value, label, parting, parting + node.stride - shared).ref;
      fresh.setEdge(0, node.kind(0), node.target(0));
    } else {
      rest = this.fork(shared, key, at + shared, value);
    }
    if (shared > 0)
      this.createRun(node.value, label, parting - shared, parting).setEdge(0, EdgeKind.Node, rest);
    this.freeNode(node.ref);
    this.relink(path.top, shared > 0 ? fresh.ref : rest);
  }

  /** Makes a branch to what follows the first `shared` bytes of the run in `node`, and to a key from `at` on. */
  private fork(shared: number, key: Slice, at: number, value: number): Ref {
    const label = this.heap.bytes(node.ref);
    const parting = node.labelStart(0) + shared;
    const keyEdge = key.bytes[at] > label[parting] ? 1 : 0;
    const runEdge = 1 - keyEdge;
    const branch = this.createNode(other, shared === 0 ? node.value : 0, 1, 2);
    branch.setByte(runEdge, label[parting]);
    if (shared + 1 === node.stride) {
      branch.setEdge(runEdge, node.kind(0), node.target(0));
    } else {
      this.createRun(0, label, parting + 1, parting + node.stride - shared);
      fresh.setEdge(0, node.kind(0), node.target(0));
      branch.setEdge(runEdge, EdgeKind.Node, fresh.ref);
    }
    branch.setByte(keyEdge, key.bytes[at]);
    branch.setEdge(keyEdge, EdgeKind.Nothing, 0);
    this.extendEdge(branch, keyEdge, key, at + 1, value);
    return branch.ref;
  }

  private leaveBranch(key: Slice, value: number): void {
    const at = key.start + path.consumed;
    const { edgeCount } = node;
    const edge = lowerBound(node.view, node.start, edgeCount, key.bytes[at]);
    if (edge === edgeCount || node.byte(edge) !== key.bytes[at]) {
      if (nodeSize(1, edgeCount + 1) > this.heap.capacity(node.ref)) this.resizeBranch(path.top);
      node.insertEdge(this.heap, edge, key.bytes[at]);
      node.setEdge(edge, EdgeKind.Nothing, 0);
    }
    this.extendEdge(node, edge, key, at + 1, value);
  }

  /** Hangs the rest of a key on an edge that has no node yet. A value on that edge moves into the new run. */
  private extendEdge(parent: RadixNode, edge: number, key: Slice, at: number, value: number): void {
    if (at === key.end) {
      parent.setEdge(edge, EdgeKind.Value, value);
      return;
    }
    this.createRun(parent.target(edge), key.bytes, at, key.end).setEdge(0, EdgeKind.Value, value);
    parent.setEdge(edge, EdgeKind.Node, fresh.ref);
  }

  /** Removes the edge that the path takes at `level`, and with it every run that led only there. */
  private cutEdge(level: number): void {
    for (; level > 0 && this.openLevel(node, level).isRun; level--) {
      const { value } = node;
      this.freeNode(node.ref);
      if (value === 0) continue;
      this.openLevel(node, level - 1).setEdge(path.edges[level - 1], EdgeKind.Value, value);
      return;
    }
    if (level === 0) {
      this.openLevel(node, 0).setEdge(0, EdgeKind.Nothing, 0);
      return;
    }
    node.removeEdge(this.heap, path.edges[level]);
    if (nodeSize(1, node.edgeCount) * 4 < this.heap.capacity(node.ref)) this.resizeBranch(level);
    if (!node.isRun) return;
    this.joinRuns(level);
    this.joinRuns(level - 1);
  }

  /** Whether `node` is a run followed by another, left in `other`, and no key ends between them. */
  private continuesRun(): boolean {
    if (!node.isRun || node.kind(0) !== EdgeKind.Node) return false;
    return other.open(this.heap, node.target(0)).isRun && other.value === 0;
  }

  private joinRuns(level: number): void {
    this.openLevel(node, level);
    if (level === 0 || !this.continuesRun()) return;
    const { heap } = this;
    this.createNode(fresh, node.value, node.stride + other.stride, 1);
    copyLabel(heap, other, copyLabel(heap, node, fresh.labelStart(0)));
    fresh.setEdge(0, other.kind(0), other.target(0));
    this.freeNode(node.ref);
    this.freeNode(other.ref);
    this.relink(level, fresh.ref);
  }

  /** Gives the branch in `node` a block with room for a few more edges. */
  private resizeBranch(level: number): void {
    const { edgeCount } = node;
    const size = nodeSize(1, Math.min(edgeCount + 3 + (edgeCount >> 2), MAX_EDGES));
    const moved = this.footprint.reallocate(node.ref, size, nodeSize(1, edgeCount));
    this.relink(level, moved);
    node.open(this.heap, moved);
  }

  private relink(level: number, ref: Ref): void {
    path.nodes[level] = ref;
    this.openLevel(other, level - 1).setEdge(path.edges[level - 1], EdgeKind.Node, ref);
  }

  /** Opens a new run in `fresh`. */
  private createRun(value: number, label: Uint8Array, start: number, end: number): RadixNode {
    this.createNode(fresh, value, end - start, 1);
    copyBytes(label, start, end, this.heap.bytes(fresh.ref), fresh.labelStart(0));
    return fresh;
  }

  private createNode(window: RadixNode, value: number, stride: number, edgeCount: number): RadixNode {
    const ref = this.footprint.allocate(nodeSize(stride, edgeCount));
    this.nodeCount++;
    return window.format(this.heap, ref, value, stride, edgeCount);
  }

  private freeNode(ref: Ref): void {
    this.footprint.free(ref);
    this.nodeCount--;
  }
}
