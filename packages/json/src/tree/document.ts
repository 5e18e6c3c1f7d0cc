import {
  blockSizeFor,
  type Heap,
  NO_BYTES,
  offsetOf,
  type Ref,
  readInt32,
  Slice,
  writeInt32,
} from '@russet/bytes/internals';
import { forEachLink, skip } from './encoding';
import { Node, type Route } from './node';
import { forEachLinkOf } from './run';
import { Store } from './store';

/** A JSON value with all that it holds. The root is in a block of its own, or in bytes that are only on loan. */
export class Document extends Store {
  private rootBlock: Ref = 0;
  private loan: Slice | undefined = undefined;
  /** How far `compact` has got: the number of the link that it took at each level. */
  private pass: number[] | undefined = undefined;
  /** The blocks that `release` has yet to free, each followed by whether it is a run. */
  private doomed: number[] | undefined = undefined;

  /** A document to read, on the result of `flat`. */
  static over(bytes: Slice, heap: Heap): Document {
    const document = new Document(heap);
    document.loan = bytes;
    return document;
  }

  get root(): Node {
    const { heap, rootBlock, loan } = this;
    return loan
      ? new Node(heap, loan.bytes, loan.start)
      : new Node(heap, heap.bytes(rootBlock), offsetOf(rootBlock));
  }

  get size(): number {
    return this.loan?.length ?? this.blockBytes;
  }

  get isFrozen(): boolean {
    return this.freeze !== undefined;
  }

  /** All of the document, if it links to no block. */
  flat(): Slice | undefined {
    if (this.loan !== undefined) return this.loan;
    if (this.isFrozen || this.blockBytes !== this.heap.capacity(this.rootBlock)) return undefined;
    const { bytes, at, end } = this.root;
    return new Slice(bytes, at, end);
  }

  at(route: Route): Node | undefined {
    let node: Node | undefined = this.root;
    for (const position of route) node = node?.isContainer ? node.child(position) : undefined;
    return node;
  }

  /** What the old root linked to is the caller's to free. */
  setRoot(bytes: Uint8Array, start: number, end: number): void {
    const { heap, rootBlock } = this;
    if (
      rootBlock !== 0 &&
      this.mayChange(rootBlock) &&
      heap.capacity(rootBlock) === blockSizeFor(end - start)
    ) {
      new Slice(bytes, start, end).copyTo(heap.bytes(rootBlock), offsetOf(rootBlock));
      return;
    }
    this.rootBlock = this.allocateCopy(bytes, start, end);
    if (rootBlock !== 0) this.free(rootBlock);
  }

  /** Takes over the contents of another document, which is left with none. */
  take(source: Document): this {
    this.release(Infinity);
    this.rootBlock = source.rootBlock;
    this.blockBytes = source.blockBytes;
    source.rootBlock = source.blockBytes = 0;
    return this;
  }

  /** Takes over what another document's root links to, for a copy of that root. */
  takeLinks(source: Document): void {
    source.free(source.rootBlock);
    this.blockBytes += source.blockBytes;
    source.rootBlock = source.blockBytes = 0;
  }

  /** A document that is a copy of one value. */
  static copyOf({ heap, bytes, at, end }: Node): Document {
    const copy = new Document(heap);
    copy.setRoot(bytes, at, end);
    const start = offsetOf(copy.rootBlock);
    copy.copyLinks(heap.bytes(copy.rootBlock), start, start + end - at);
    return copy;
  }

  /** The root as it is now, which stays so until `thaw`. */
  frozen(): Node {
    this.freeze = { fresh: new Set(), dropped: [] };
    return this.root;
  }

  thaw(): void {
    for (const block of this.freeze?.dropped ?? []) this.heap.free(block);
    this.freeze = undefined;
  }

  /** Frees about `budget` blocks, and says whether all are gone. */
  release(budget: number): boolean {
    const { heap, rootBlock } = this;
    const doomed = this.doomed ?? [];
    let bytes = NO_BYTES;
    const doom = (at: number, isRun: boolean) => doomed.push(readInt32(bytes, at), Number(isRun));
    if (rootBlock !== 0) {
      bytes = heap.bytes(rootBlock);
      const start = offsetOf(rootBlock);
      if (this.blockBytes > heap.capacity(rootBlock)) forEachLink(bytes, start, skip(bytes, start), doom);
      this.free(rootBlock);
      this.rootBlock = 0;
    }
    for (; doomed.length > 0 && budget > 0; budget--) {
      const isRun = doomed.pop();
      const block = doomed.pop() as Ref;
      bytes = heap.bytes(block);
      if (isRun) forEachLinkOf(heap, block, doom);
      this.free(block);
    }
    this.doomed = doomed.length > 0 ? doomed : undefined;
    return doomed.length === 0;
  }

  /** Visits about `budget` blocks, moving those that the heap wants moved, and says whether a whole pass has ended. */
  compact(budget: number): boolean {
    const { heap } = this;
    if (this.isFrozen || this.rootBlock === 0) return true;
    const moved = (block: Ref) => (heap.shouldMove(block) ? heap.relocate(block) : block);
    const pass = this.pass ?? [];
    let isPaused = false;
    // A change between two calls may shift the links. What is missed then is left for the next pass.
    const visitor = (bytes: Uint8Array, level: number) => {
      const first = pass[level] ?? 0;
      let number = -1;
      return (at: number, isRun: boolean) => {
        if (++number < first || isPaused) return;
        const isResumed = number === first && pass.length > level + 1;
        if (!isResumed) {
          pass.length = level;
          pass.push(number);
          isPaused = budget-- <= 0;
          if (isPaused) return;
        }
        const block = moved(readInt32(bytes, at));
        writeInt32(bytes, at, block);
        if (isRun) forEachLinkOf(heap, block, visitor(heap.bytes(block), level + 1));
      };
    };
    this.rootBlock = moved(this.rootBlock);
    const { bytes, at, end } = this.root;
    forEachLink(bytes, at, end, visitor(bytes, 0));
    this.pass = isPaused ? pass : undefined;
    return !isPaused;
  }
}
