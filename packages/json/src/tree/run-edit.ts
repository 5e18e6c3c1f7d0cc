import {
  blockSizeFor,
  copyBytes,
  offsetOf,
  type Ref,
  readInt32,
  Slice,
  writeInt32,
} from '@russet/bytes/internals';
import { MAX_RUN_BYTES, MAX_RUN_MEMBERS, skipMembers } from './encoding';
import type { Kind } from './kinds';
import {
  Descent,
  entriesOf,
  heightOf,
  LINK_BYTES,
  membersUnder,
  RUN_HEADER,
  runLength,
  runStart,
} from './run';
import type { Store } from './store';

/** Two runs are joined when they fill no more than this share of one, so that the next change does not part them. */
const JOINED_SHARE = 0.75;

export function newRun(store: Store, content: Slice, entries: number, height: number): Ref {
  const run = store.allocate(RUN_HEADER + content.length);
  const bytes = store.heap.bytes(run);
  writeHeader(bytes, run, content.length, entries, height);
  content.copyTo(bytes, runStart(run));
  return run;
}

/** Builds the levels above some runs of one height, and returns the root. */
export function rootOver(store: Store, runs: Ref[]): Ref {
  if (runs.length === 1) return runs[0];
  const parents: Ref[] = [];
  for (let first = 0; first < runs.length; first += MAX_RUN_MEMBERS) {
    const children = runs.slice(first, first + MAX_RUN_MEMBERS);
    parents.push(newRun(store, linksTo(store, children), children.length, heightOf(store.heap, runs[0]) + 1));
  }
  return rootOver(store, parents);
}

function linksTo({ heap }: Store, runs: Ref[]): Slice {
  const links = new Uint8Array(runs.length * LINK_BYTES);
  for (const [i, run] of runs.entries()) {
    writeInt32(links, i * LINK_BYTES, run);
    writeInt32(links, i * LINK_BYTES + 4, membersUnder(heap, run));
  }
  return new Slice(links);
}

function writeHeader(bytes: Uint8Array, run: Ref, length: number, entries: number, height: number): void {
  writeInt32(bytes, offsetOf(run), length);
  bytes[offsetOf(run) + 4] = entries;
  bytes[offsetOf(run) + 5] = height;
}

/** Replaces `removed` members of one leaf by the member in `added`, if that is not empty. */
export class RunEdit {
  constructor(
    private readonly store: Store,
    private readonly kind: Kind,
    private readonly removed: number,
    private readonly added: Slice,
  ) {}

  /** Returns the new root, or 0 if nothing is left. */
  apply(root: Ref, position: number, count: number): Ref {
    const { store } = this;
    const { heap } = store;
    const isAppend = position === count;
    root = this.edit(root, position, count, isAppend);
    if (root !== 0 && this.isOverfull(root)) return rootOver(store, this.split(root, isAppend));
    while (root !== 0 && heightOf(heap, root) > 0 && entriesOf(heap, root) === 1) {
      const child = readInt32(heap.bytes(root), runStart(root));
      store.free(root);
      root = child;
    }
    return root;
  }

  /** Returns the run's new address. It is for the caller to split it. */
  private edit(run: Ref, position: number, count: number, isAppend: boolean): Ref {
    const { store, removed, added } = this;
    const { heap } = store;
    const bytes = heap.bytes(run);
    const growth = (added.length > 0 ? 1 : 0) - removed;
    if (heightOf(heap, run) === 0) {
      const start = isAppend
        ? runStart(run) + runLength(heap, run)
        : skipMembers(bytes, runStart(run), position, this.kind);
      return this.rewrite(run, start, skipMembers(bytes, start, removed, this.kind), added, growth);
    }
    const descent = new Descent(run, position, count);
    descent.step(heap);
    const { link } = descent;
    const child = this.edit(descent.run, descent.position, descent.count, isAppend);
    if (child === 0) return this.relink(run, link, 1, []);
    if (this.isOverfull(child)) return this.relink(run, link, 1, this.split(child, isAppend));
    if (removed > 0) {
      const other = link > runStart(run) ? link - LINK_BYTES : link + LINK_BYTES;
      const neighbour = entriesOf(heap, run) > 1 ? readInt32(bytes, other) : 0;
      if (neighbour !== 0 && this.fitTogether(child, neighbour)) {
        const joined = other < link ? this.join(neighbour, child) : this.join(child, neighbour);
        return this.relink(run, Math.min(link, other), 2, [joined]);
      }
    }
    if (!store.mayChange(run)) return this.relink(run, link, 1, [child]);
    writeInt32(bytes, link, child);
    writeInt32(bytes, link + 4, descent.count + growth);
    return run;
  }

  private relink(run: Ref, link: number, count: number, children: Ref[]): Ref {
    return this.rewrite(
      run,
      link,
      link + count * LINK_BYTES,
      linksTo(this.store, children),
      children.length - count,
    );
  }

  /** Replaces the bytes from `from` up to `to`, in place if the block stays the right size. */
  private rewrite(run: Ref, from: number, to: number, content: Slice, growth: number): Ref {
    const { store } = this;
    const { heap } = store;
    const bytes = heap.bytes(run);
    const start = runStart(run);
    const end = start + runLength(heap, run);
    const length = end - start - (to - from) + content.length;
    const entries = entriesOf(heap, run) + growth;
    const height = heightOf(heap, run);
    if (entries > 0 && store.mayChange(run) && blockSizeFor(RUN_HEADER + length) === heap.capacity(run)) {
      if (to < end) bytes.copyWithin(from + content.length, to, end);
      content.copyTo(bytes, from);
      writeHeader(bytes, run, length, entries, height);
      return run;
    }
    const moved = entries > 0 ? store.allocate(RUN_HEADER + length) : 0;
    if (moved !== 0) {
      const target = heap.bytes(moved);
      writeHeader(target, moved, length, entries, height);
      copyBytes(
        bytes,
        to,
        end,
        target,
        content.copyTo(target, copyBytes(bytes, start, from, target, runStart(moved))),
      );
    }
    store.free(run);
    return moved;
  }

  private isOverfull(run: Ref): boolean {
    const entries = entriesOf(this.store.heap, run);
    return entries > MAX_RUN_MEMBERS || (entries > 1 && runLength(this.store.heap, run) > MAX_RUN_BYTES);
  }

  /** In halves, but an array that grows at its end leaves full runs behind. */
  private split(run: Ref, isAppend: boolean): Ref[] {
    const { store } = this;
    const { heap } = store;
    const bytes = heap.bytes(run);
    const entries = entriesOf(heap, run);
    const height = heightOf(heap, run);
    const start = runStart(run);
    const end = start + runLength(heap, run);
    let cut = start;
    let left = 0;
    do cut = height > 0 ? cut + LINK_BYTES : skipMembers(bytes, cut, 1, this.kind);
    while (++left < entries - 1 && (isAppend || cut - start < end - cut));
    const halves = [
      newRun(store, new Slice(bytes, start, cut), left, height),
      newRun(store, new Slice(bytes, cut, end), entries - left, height),
    ];
    store.free(run);
    return halves;
  }

  private fitTogether(a: Ref, b: Ref): boolean {
    const { heap } = this.store;
    return (
      runLength(heap, a) + runLength(heap, b) <= MAX_RUN_BYTES * JOINED_SHARE &&
      entriesOf(heap, a) + entriesOf(heap, b) <= MAX_RUN_MEMBERS * JOINED_SHARE
    );
  }

  private join(left: Ref, right: Ref): Ref {
    const { heap } = this.store;
    const end = runStart(left) + runLength(heap, left);
    const content = new Slice(heap.bytes(right), runStart(right), runStart(right) + runLength(heap, right));
    const joined = this.rewrite(left, end, end, content, entriesOf(heap, right));
    this.store.free(right);
    return joined;
  }
}
