import {
  float64At,
  type Heap,
  int32At,
  invariant,
  NO_BYTES,
  offsetOf,
  type Ref,
  refWithin,
  Slice,
  scratch,
  setInt32At,
} from '@russet/bytes/internals';
import type { LargeValue } from '../cell';
import type { Context } from '../context';
import { EntryTable, KEYS_ONLY, readKey } from '../dict';
import { BARE_HEADER } from '../dict/entry';
import { TABLE_HEADER } from '../dict/header';
import {
  addToSpan,
  bodySize,
  heightOf,
  linkOf,
  linkOffset,
  MAX_LEVELS,
  previousOf,
  SCORE,
  scoreOf,
  setLink,
  setPrevious,
  setScore,
  spanIn,
  spanOf,
} from './node';
import { isBelow, NOWHERE, type Ranking } from './ranking';

/**
 * The dict's header is followed by the head: a node with every level and no member. Its previous node is the list's
 * last, and in place of a dict's link it has the highest level in use.
 */
const WITH_HEAD = { ...KEYS_ONLY, ownerBytes: BARE_HEADER + bodySize(MAX_LEVELS) };

/** Shared, since one for each structure would keep dropped pages alive. */
const probe = scratch(() => new Slice());

// What a search leaves behind: on each level, the last node before its goal and how many members that passes.
const path = new Int32Array(MAX_LEVELS);
const passed = new Int32Array(MAX_LEVELS);

/**
 * A large sorted set: a dict from member to node, and the same nodes linked in rank order.
 * A quarter of the nodes on each level are also on the next, so a search takes O(log n) steps.
 */
export class Skiplist implements Ranking, LargeValue {
  readonly table: EntryTable;
  readonly heap: Heap;
  private readonly member = new Slice();

  constructor(context: Context, expectedSize = 0) {
    this.table = new EntryTable(context, expectedSize, WITH_HEAD);
    this.heap = context.heap;
  }

  /** Inserting from the top down makes every search end at once. */
  static copyOf(source: Ranking, context: Context, expectedSize = source.size): Skiplist {
    const copy = new Skiplist(context, expectedSize);
    let place = source.size === 0 ? NOWHERE : source.placeAt(source.size - 1);
    for (; place !== NOWHERE; place = source.step(place, true)) {
      copy.insert(source.memberAt(place), source.scoreAt(place));
    }
    return copy;
  }

  get size(): number {
    return this.table.size;
  }

  get head(): Ref {
    return refWithin(this.table.ref, TABLE_HEADER);
  }

  /** The levels in use. */
  get levels(): number {
    return int32At(this.table.view, this.table.at + TABLE_HEADER) + 1;
  }

  private set levels(levels: number) {
    setInt32At(this.table.view, this.table.at + TABLE_HEADER, levels - 1);
  }

  private get tail(): Ref {
    return previousOf(this.heap, this.head);
  }

  find(member: Slice): Ref {
    return this.table.find(member);
  }

  placeAt(rank: number): Ref {
    if (rank === this.size - 1) return this.tail;
    if (rank === 0) return linkOf(this.heap, this.head, 0);
    return this.searchRank(rank);
  }

  firstFrom(score: number): Ref {
    this.search(score, undefined, false, NOWHERE);
    return linkOf(this.heap, path[0], 0);
  }

  rankOf(node: Ref): number {
    return this.searchNode(node, node);
  }

  step(node: Ref, reverse: boolean): Ref {
    return reverse ? previousOf(this.heap, node) : linkOf(this.heap, node, 0);
  }

  memberAt(node: Ref): Slice {
    return readKey(this.heap, node, this.member);
  }

  scoreAt(node: Ref): number {
    return scoreOf(this.heap, node);
  }

  countBelow(score: number, member: Slice | undefined, orEqual: boolean): number {
    return this.search(score, member, orEqual, NOWHERE);
  }

  insert(member: Slice, score: number): void {
    const height = this.randomHeight();
    this.link(this.table.insertBare(member, bodySize(height)), height, member, score);
  }

  rescore(node: Ref, member: Slice, score: number): void {
    const { heap } = this;
    this.table.image?.preserve(node);
    const previous = previousOf(heap, node);
    const next = linkOf(heap, node, 0);
    const staysPut =
      (previous === NOWHERE || scoreOf(heap, previous) < score) &&
      (next === NOWHERE || scoreOf(heap, next) > score);
    if (staysPut) {
      setScore(heap, node, score);
      this.table.image?.added(node);
      return;
    }
    this.searchNode(node, node);
    this.unlink(node);
    this.link(node, heightOf(heap, node), member, score);
  }

  remove(node: Ref): void {
    this.table.image?.preserve(node);
    this.searchNode(node, node);
    this.unlink(node);
    this.table.remove(node);
  }

  removeRanks(from: number, count: number): void {
    for (let node = this.searchRank(from), next = NOWHERE; count > 0; count--, node = next) {
      next = linkOf(this.heap, node, 0);
      this.table.image?.preserve(node);
      this.unlink(node);
      this.table.remove(node);
    }
  }

  memoryUsage(): number {
    return this.table.memoryUsage();
  }

  clone(): Skiplist {
    return Skiplist.copyOf(this, this.table.context);
  }

  release(budget: number): boolean {
    return this.table.release(budget);
  }

  compact(budget: number): boolean {
    const { heap } = this;
    // An idle slice would keep a whole dropped page from going back to the system.
    this.member.point(NO_BYTES, 0, 0);
    return this.table.compact(budget, (from, to) => {
      this.searchNode(to, from);
      for (let level = heightOf(heap, to) - 1; level >= 0; level--) {
        setLink(heap, path[level], level, to, spanOf(heap, path[level], level));
      }
      this.pointBack(linkOf(heap, to, 0), to);
    });
  }

  check(): void {
    const { heap, head, levels } = this;
    this.table.check();
    const latest = new Array(levels).fill({ node: head, count: 0 });
    const checkLink = (level: number, next: Ref, count: number) => {
      const from = latest[level];
      invariant(linkOf(heap, from.node, level) === next, 'a link leads to the next node of its height');
      invariant(
        next === NOWHERE || spanOf(heap, from.node, level) === count - from.count,
        'spans count ranks',
      );
      latest[level] = { node: next, count };
    };
    let previous = NOWHERE;
    let count = 0;
    for (let node = linkOf(heap, head, 0); node !== NOWHERE; previous = node, node = linkOf(heap, node, 0)) {
      const member = this.memberAt(node);
      invariant(this.find(member) === node, 'the dict leads to each node');
      invariant(previousOf(heap, node) === previous, 'a node points back at the one before');
      invariant(heightOf(heap, node) <= levels, 'no node is above the levels in use');
      invariant(this.countBelow(scoreOf(heap, node), member, false) === count++, 'the members are in order');
      for (let level = heightOf(heap, node) - 1; level >= 0; level--) checkLink(level, node, count);
    }
    for (let level = 0; level < levels; level++) checkLink(level, NOWHERE, count);
    invariant(count === this.size && previous === this.tail, 'the list holds the whole dict, up to its tail');
  }

  /** Each pair of leading zero bits has a chance of a quarter. */
  private randomHeight(): number {
    return 1 + (Math.clz32(this.table.context.random.int32()) >> 1);
  }

  /** Fills `path` and returns the count as `countBelow` does. It stops before `goal` without reading it. */
  private search(score: number, member: Slice | undefined, orEqual: boolean, goal: Ref): number {
    const { heap } = this;
    let node = this.head;
    let view = heap.view(node);
    let body = offsetOf(node);
    let count = 0;
    let tooFar = NOWHERE;
    for (let level = this.levels - 1; level >= 0; level--) {
      let next = int32At(view, body + linkOffset(level));
      while (next !== tooFar && next !== goal) {
        const nextView = heap.view(next);
        const nextBody = offsetOf(next);
        const own = float64At(nextView, nextBody + SCORE);
        if (own > score) break;
        if (!(own < score) && !isBelow(member ? this.compareMember(next, member) : 0, orEqual)) break;
        count += spanIn(view, body, level);
        node = next;
        view = nextView;
        body = nextBody;
        next = int32At(view, body + linkOffset(level));
      }
      tooFar = next;
      path[level] = node;
      passed[level] = count;
    }
    return count;
  }

  private compareMember(node: Ref, member: Slice): number {
    return readKey(this.heap, node, probe).compare(member);
  }

  /** Searches for a node that the list knows as `linkedAs`, which differs only while it is being moved. */
  private searchNode(node: Ref, linkedAs: Ref): number {
    return this.search(scoreOf(this.heap, node), this.memberAt(node), false, linkedAs);
  }

  /** Fills `path` and returns the node. */
  private searchRank(rank: number): Ref {
    const { heap } = this;
    let node = this.head;
    for (let level = this.levels - 1; level >= 0; level--) {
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

  /** The span of a link that leads nowhere is never read, so it is left to drift. */
  private link(node: Ref, height: number, member: Slice, score: number): void {
    const { heap } = this;
    if (height > this.levels) this.levels = height;
    const rank = this.search(score, member, false, NOWHERE);
    setScore(heap, node, score);
    for (let level = 0; level < height; level++) {
      const before = path[level];
      const gap = rank - passed[level];
      setLink(heap, node, level, linkOf(heap, before, level), spanOf(heap, before, level) - gap);
      setLink(heap, before, level, node, gap + 1);
    }
    for (let level = height; level < this.levels; level++) addToSpan(heap, path[level], level, 1);
    setPrevious(heap, node, rank === 0 ? NOWHERE : path[0]);
    this.pointBack(linkOf(heap, node, 0), node);
    this.table.image?.added(node);
  }

  /** `path` must lead to the node, and then leads to the one after it. */
  private unlink(node: Ref): void {
    const { heap } = this;
    const height = heightOf(heap, node);
    for (let level = 0; level < height; level++) {
      const span = spanOf(heap, path[level], level) + spanOf(heap, node, level) - 1;
      setLink(heap, path[level], level, linkOf(heap, node, level), span);
    }
    for (let level = height; level < this.levels; level++) addToSpan(heap, path[level], level, -1);
    this.pointBack(linkOf(heap, node, 0), previousOf(heap, node));
    while (this.levels > 1 && linkOf(heap, this.head, this.levels - 1) === NOWHERE) this.levels--;
  }

  private pointBack(node: Ref, previous: Ref): void {
    setPrevious(this.heap, node === NOWHERE ? this.head : node, previous);
  }
}
