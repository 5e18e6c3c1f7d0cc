import { float64At, type Heap, int32At, offsetOf, type Ref, Slice, scratch } from '@russet/bytes/internals';
import { readKey } from '../dict';
import { linkOf, linkOffset, MAX_LEVELS, SCORE, scoreOf, spanBefore, spanOf } from './node';
import { isBelow, NOWHERE } from './ranking';

// What a search leaves behind: on each level, the last node before its goal and how many members that passes.
export const path = new Int32Array(MAX_LEVELS + 1);
export const passed = new Int32Array(MAX_LEVELS + 1);

/** Shared, since one for each structure would keep dropped pages alive. */
const probe = scratch(() => new Slice());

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
    let next = linkOf(heap, node, level);
    for (; next !== tooFar && next !== goal; next = linkOf(heap, node, level)) {
      const own = scoreOf(heap, next);
      if (own > score) break;
      if (!(own < score) && !isBelow(member ? readKey(heap, next, probe).compare(member) : 0, orEqual)) break;
      count += spanOf(heap, node, level);
      node = next;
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
    for (let next = linkOf(heap, node, level); next !== NOWHERE; next = linkOf(heap, node, level)) {
      const span = spanOf(heap, node, level);
      if (span > rank) break;
      rank -= span;
      node = next;
    }
    path[level] = node;
  }
  return linkOf(heap, node, 0);
}
