/*
 * A large container is a B-tree of runs, searched by position. Each run is a block of the heap:
 *
 *     | length: 4 | entries: 1 | height: 1 | at height 0, members; above, links of | run: 4 | members under it: 4 | |
 */

import { type Heap, offsetOf, type Ref, readInt32 } from '@russet/bytes/internals';
import { forEachLink } from './encoding';

export const RUN_HEADER = 6;
export const LINK_BYTES = 8;

export function runStart(run: Ref): number {
  return offsetOf(run) + RUN_HEADER;
}

export function runLength(heap: Heap, run: Ref): number {
  return readInt32(heap.bytes(run), offsetOf(run));
}

export function entriesOf(heap: Heap, run: Ref): number {
  return heap.bytes(run)[offsetOf(run) + 4];
}

export function heightOf(heap: Heap, run: Ref): number {
  return heap.bytes(run)[offsetOf(run) + 5];
}

export function membersUnder(heap: Heap, run: Ref): number {
  const entries = entriesOf(heap, run);
  if (heightOf(heap, run) === 0) return entries;
  let count = 0;
  for (let i = 0; i < entries; i++) count += readInt32(heap.bytes(run), runStart(run) + i * LINK_BYTES + 4);
  return count;
}

/** As `forEachLink`, for what a run holds. */
export function forEachLinkOf(heap: Heap, run: Ref, visit: (at: number, isRun: boolean) => void): void {
  const start = runStart(run);
  const end = start + runLength(heap, run);
  if (heightOf(heap, run) === 0) forEachLink(heap.bytes(run), start, end, visit);
  else for (let at = start; at < end; at += LINK_BYTES) visit(at, true);
}

/** The way from a run to one of the members under it. */
export class Descent {
  /** The offset of the last link taken, in the run that holds it. */
  link = 0;

  constructor(
    public run: Ref,
    /** Among the `count` members under `run`. The end counts as part of the last link. */
    public position: number,
    public count: number,
  ) {}

  /** Goes down one level, searching from the nearer end. */
  step(heap: Heap): void {
    const { run, count } = this;
    const view = heap.view(run);
    let { position } = this;
    let link = runStart(run);
    if (position * 2 < count) {
      for (
        let under = view.getInt32(link + 4, true);
        position >= under;
        under = view.getInt32(link + 4, true)
      ) {
        position -= under;
        link += LINK_BYTES;
      }
    } else {
      link += view.getInt32(offsetOf(run), true);
      position -= count;
      do {
        link -= LINK_BYTES;
        position += view.getInt32(link + 4, true);
      } while (position < 0);
    }
    this.link = link;
    this.position = position;
    this.run = view.getInt32(link, true);
    this.count = view.getInt32(link + 4, true);
  }

  toLeaf(heap: Heap): this {
    while (heightOf(heap, this.run) > 0) this.step(heap);
    return this;
  }
}
