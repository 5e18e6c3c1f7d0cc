import { float64At, type Heap, int32At, offsetOf, type Ref, type Slice } from '@russet/bytes/internals';
import { compareKey } from '../dict/entry';
import { linkOf, linkOffset, MAX_LEVELS, SCORE, scoreOf, spanBefore } from './node';
import { isBelow, NOWHERE } from './ranking';

// What a search leaves behind: on each level, the last node before its goal and how many members that passes.
export const path = new Int32Array(MAX_LEVELS + 1);
export const passed = new Int32Array(MAX_LEVELS + 1);

/** Lets a search begin on the top one of `levels`, and returns that. */
export function startAt(head: Ref, levels: number): number {
  path[levels] = head;
  passed[levels] = 0;
  return levels - 1;
}

/** The highest level, from `level` down, on which `path` may not lead to `score`. */
export function firstStaleLevel(heap: Heap, head: Ref, level: number, score: number): number {
  for (; level > 0; level--) {
    const node = path[level];
    if (node !== head && scoreOf(heap, node) >= score) break;
    const next = linkOf(heap, node, level);
    if (next !== NOWHERE && scoreOf(heap, next) <= score) break;
  }
  return level;
}

/**
 * Fills `path` from `level` down to `lowest`, going on from where it stands on the level above. It stops before
 * `goal` without reading it. At a node that only its member can place, it gives up and returns that level; else -1.
 * With no call in it, this loop stays in registers.
 */
export function searchByScore(heap: Heap, level: number, lowest: number, score: number, goal: Ref): number {
  let node = path[level + 1];
  let count = passed[level + 1];
  let tooFar = NOWHERE;
  for (; level >= lowest; level--) {
    const link = linkOffset(level);
    const view = heap.view(node);
    let next = int32At(view, offsetOf(node) + link);
    let span = spanBefore(view, offsetOf(node) + link, level);
    while (next !== tooFar && next !== goal) {
      const nextView = heap.view(next);
      const at = offsetOf(next);
      const own = float64At(nextView, at + SCORE);
      if (!(own < score)) {
        if (own > score) break;
        path[level] = node;
        passed[level] = count;
        return level;
      }
      count = (count + span) | 0;
      node = next;
      next = int32At(nextView, at + link);
      span = spanBefore(nextView, at + link, level);
    }
    tooFar = next;
    path[level] = node;
    passed[level] = count;
  }
  return -1;
}

/** Goes on from where `searchByScore` gave up. */
export function searchByMember(
  heap: Heap,
  level: number,
  lowest: number,
  score: number,
  goal: Ref,
  member: Slice | undefined,
  orEqual: boolean,
): void {
  let node = path[level];
  let count = passed[level];
  for (let tooFar = NOWHERE; level >= lowest; level--) {
    const link = linkOffset(level);
    let view = heap.view(node);
    let next = int32At(view, offsetOf(node) + link);
    while (next !== tooFar && next !== goal) {
      const nextView = heap.view(next);
      const own = float64At(nextView, offsetOf(next) + SCORE);
      if (own > score) break;
      if (!(own < score) && !isBelow(member ? compareKey(nextView, next, member) : 0, orEqual)) break;
      count = (count + spanBefore(view, offsetOf(node) + link, level)) | 0;
      node = next;
      view = nextView;
      next = int32At(view, offsetOf(node) + link);
    }
    tooFar = next;
    path[level] = node;
    passed[level] = count;
  }
}

/** Fills `path`, and returns the node. */
export function searchByRank(heap: Heap, head: Ref, levels: number, rank: number): Ref {
  let node = head;
  for (let level = levels - 1; level >= 0; level--) {
    const link = linkOffset(level);
    for (;;) {
      const view = heap.view(node);
      const next = int32At(view, offsetOf(node) + link);
      const span = spanBefore(view, offsetOf(node) + link, level);
      if (next === NOWHERE || span > rank) break;
      rank -= span;
      node = next;
    }
    path[level] = node;
  }
  return linkOf(heap, node, 0);
}
