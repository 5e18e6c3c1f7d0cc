import {
  type Heap,
  int32At,
  invariant,
  NO_BYTES,
  type Ref,
  refWithin,
  Slice,
  setInt32At,
} from '@russet/bytes/internals';
import type { LargeValue } from '../cell';
import type { Context } from '../context';
import { EntryTable, hashBytes, readKey } from '../dict';
import { HASHED_HEADER } from '../dict/entry';
import { TABLE_HEADER, type TableKind } from '../dict/header';
import {
  addToSpan,
  bodySize,
  heightOf,
  linkOf,
  MAX_LEVELS,
  previousOf,
  scoreOf,
  setLink,
  setPrevious,
  setScore,
  spanOf,
} from './node';
import { NOWHERE, type Ranking } from './ranking';
import {
  firstStaleLevel,
  passed,
  path,
  searchByMember,
  searchByRank,
  searchByScore,
  startAt,
} from './search';

/**
 * The dict's header is followed by the head: a node with every level and no member. Its previous node is the list's
 * last, and in place of a dict's link it has the highest level in use.
 */
const WITH_HEAD: TableKind = {
  hash: hashBytes,
  hasValues: false,
  storesHashes: true,
  ownerBytes: HASHED_HEADER + bodySize(MAX_LEVELS),
};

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
    return searchByRank(this.heap, this.head, this.levels, rank);
  }

  firstFrom(score: number): Ref {
    this.countBelow(score, undefined, false);
    return this.firstUncounted();
  }

  /** Just after `countBelow`: the node that follows those it counted. */
  firstUncounted(): Ref {
    return linkOf(this.heap, path[0], 0);
  }

  rankOf(node: Ref): number {
    this.searchNode(node, node, 0);
    return passed[0];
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
    this.search(startAt(this.head, this.levels), score, member, orEqual);
    return passed[0];
  }

  insert(member: Slice, score: number): void {
    const height = this.randomHeight();
    const node = this.table.insertBare(member, bodySize(height));
    if (height > this.levels) this.levels = height;
    const { heap, head, levels } = this;
    const first = linkOf(heap, head, 0);
    // Copies and loads go from the highest score down, and so need no search.
    if (first === NOWHERE || score < scoreOf(heap, first)) {
      for (let level = 0; level < levels; level++) startAt(head, level);
    } else {
      this.search(startAt(head, levels), score, member, false);
    }
    this.link(node, height, score);
  }

  /** Fills an empty list from members in rank order, touching only the levels of each. */
  fillFrom(sorted: { size: number; memberAt(rank: number): Slice; scoreAt(rank: number): number }): void {
    const { heap, head } = this;
    path.fill(head);
    passed.fill(0);
    for (let rank = 0; rank < sorted.size; rank++) {
      const height = this.randomHeight();
      const node = this.table.insertBare(sorted.memberAt(rank), bodySize(height));
      setScore(heap, node, sorted.scoreAt(rank));
      setPrevious(heap, node, rank === 0 ? NOWHERE : path[0]);
      for (let level = 0; level < height; level++) {
        setLink(heap, node, level, NOWHERE, 0);
        setLink(heap, path[level], level, node, rank + 1 - passed[level]);
        path[level] = node;
        passed[level] = rank + 1;
      }
      if (height > this.levels) this.levels = height;
    }
    if (sorted.size > 0) this.pointBack(NOWHERE, path[0]);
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
    this.searchBefore(node, node);
    this.unlink(node);
    // A score that changes a little shares most of its path with the old one.
    this.search(firstStaleLevel(heap, this.head, this.levels - 1, score), score, member, false);
    this.link(node, heightOf(heap, node), score);
  }

  remove(node: Ref): void {
    this.table.image?.preserve(node);
    this.searchBefore(node, node);
    this.unlink(node);
    this.table.remove(node);
    this.dropEmptyLevels();
  }

  removeRanks(from: number, count: number): void {
    let node = searchByRank(this.heap, this.head, this.levels, from);
    for (let next = NOWHERE; count > 0; count--, node = next) {
      next = linkOf(this.heap, node, 0);
      this.table.image?.preserve(node);
      this.unlink(node);
      this.table.remove(node);
    }
    this.dropEmptyLevels();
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
      this.searchBefore(to, from);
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

  private search(level: number, score: number, member: Slice | undefined, orEqual: boolean): void {
    const tied = searchByScore(this.heap, level, 0, score, NOWHERE);
    if (tied >= 0) searchByMember(this.heap, tied, 0, score, NOWHERE, member, orEqual);
  }

  /** Searches for a node that the list knows as `linkedAs`, which differs only while it is being moved. */
  private searchNode(node: Ref, linkedAs: Ref, lowest: number): void {
    const { heap } = this;
    const score = scoreOf(heap, node);
    const tied = searchByScore(heap, startAt(this.head, this.levels), lowest, score, linkedAs);
    if (tied >= 0) searchByMember(heap, tied, lowest, score, linkedAs, this.memberAt(node), false);
  }

  /** The same without the rank, which saves the steps on level 0. */
  private searchBefore(node: Ref, linkedAs: Ref): void {
    this.searchNode(node, linkedAs, 1);
    path[0] = previousOf(this.heap, node) || this.head;
  }

  /** Where `path` leads. The span of a link that leads nowhere is never read, so it is left to drift. */
  private link(node: Ref, height: number, score: number): void {
    const { heap, levels } = this;
    const rank = passed[0];
    setScore(heap, node, score);
    for (let level = 0; level < height; level++) {
      const before = path[level];
      const gap = rank - passed[level];
      setLink(heap, node, level, linkOf(heap, before, level), spanOf(heap, before, level) - gap);
      setLink(heap, before, level, node, gap + 1);
    }
    for (let level = height; level < levels; level++) addToSpan(heap, path[level], level, 1);
    setPrevious(heap, node, rank === 0 ? NOWHERE : path[0]);
    this.pointBack(linkOf(heap, node, 0), node);
    this.table.image?.added(node);
  }

  /** `path` must lead to the node, and then leads to the one after it. */
  private unlink(node: Ref): void {
    const { heap, levels } = this;
    const height = heightOf(heap, node);
    for (let level = 0; level < height; level++) {
      const span = spanOf(heap, path[level], level) + spanOf(heap, node, level) - 1;
      setLink(heap, path[level], level, linkOf(heap, node, level), span);
    }
    for (let level = height; level < levels; level++) addToSpan(heap, path[level], level, -1);
    this.pointBack(linkOf(heap, node, 0), previousOf(heap, node));
  }

  private dropEmptyLevels(): void {
    while (this.levels > 1 && linkOf(this.heap, this.head, this.levels - 1) === NOWHERE) this.levels--;
  }

  private pointBack(node: Ref, previous: Ref): void {
    setPrevious(this.heap, node === NOWHERE ? this.head : node, previous);
  }
}
