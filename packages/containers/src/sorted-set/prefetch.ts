import { float64At, type Heap, int32At, offsetOf, type Ref } from '@russet/bytes/internals';
import { linkOffset, SCORE } from './node';
import { NOWHERE } from './ranking';
import type { Skiplist } from './skiplist';

/*
 * Pulls the paths of several searches into the cache. One search waits for each node in turn, a dozen times in a
 * large list; here all take one step in each round, so the processor overlaps their misses.
 */

const CAPACITY = 64;
/** The nodes that reach this level are few enough to stay in the cache. */
const WARM_LEVEL = 4;

// Of each search: its goal, the node and level that it stands on, and the node that it is to look at next.
const goals = new Float64Array(CAPACITY);
const nodes = new Int32Array(CAPACITY);
const levels = new Int32Array(CAPACITY);
/** The last slot takes the loaded values, or they would be optimised away. */
const candidates = new Int32Array(CAPACITY + 1);
let wantedCount = 0;

/** Notes a search for the next `prefetchSearches`, before which no list may change. */
export function willSearch(list: Skiplist, score: number): void {
  if (wantedCount === CAPACITY) return;
  const { heap } = list;
  let node = list.head;
  let view = heap.view(node);
  let level = list.levels - 1;
  while (level >= WARM_LEVEL) {
    const next = int32At(view, offsetOf(node) + linkOffset(level));
    const nextView = heap.view(next);
    if (next !== NOWHERE && float64At(nextView, offsetOf(next) + SCORE) < score) {
      node = next;
      view = nextView;
    } else {
      level--;
    }
  }
  goals[wantedCount] = score;
  if (standOn(heap, wantedCount, node, level, NOWHERE)) wantedCount++;
}

export function prefetchSearches(heap: Heap): void {
  let count = wantedCount;
  wantedCount = 0;
  while (count > 0) {
    touchCandidates(heap, count);
    count = stepAll(heap, count);
  }
}

function touchCandidates(heap: Heap, count: number): void {
  let sum = 0;
  for (let i = 0; i < count; i++) {
    const view = heap.view(candidates[i]);
    const at = offsetOf(candidates[i]);
    sum ^= int32At(view, at + SCORE) ^ int32At(view, at + linkOffset(levels[i]));
  }
  candidates[CAPACITY] = sum;
}

/** Keeps the searches that go on, and returns how many those are. */
function stepAll(heap: Heap, count: number): number {
  let open = 0;
  for (let i = 0; i < count; i++) {
    const candidate = candidates[i];
    const isBelow = float64At(heap.view(candidate), offsetOf(candidate) + SCORE) < goals[i];
    goals[open] = goals[i];
    const goesOn = isBelow
      ? standOn(heap, open, candidate, levels[i], NOWHERE)
      : standOn(heap, open, nodes[i], levels[i] - 1, candidate);
    if (goesOn) open++;
  }
  return open;
}

/** Goes down to the first link that leads to a node not seen yet, and says whether there is one. */
function standOn(heap: Heap, search: number, node: Ref, level: number, tooFar: Ref): boolean {
  const view = heap.view(node);
  for (; level >= 0; level--) {
    const next = int32At(view, offsetOf(node) + linkOffset(level));
    if (next === tooFar || next === NOWHERE) continue;
    nodes[search] = node;
    levels[search] = level;
    candidates[search] = next;
    return true;
  }
  return false;
}
