import { type Ref, Slice } from '@russet/bytes/internals';
import { readKey } from '../dict';
import { TableImage, type VisitElement } from '../dict/table-image';
import type { Instant } from '../instant';
import { previousOf, scoreOf } from './node';
import { NOWHERE } from './ranking';
import type { Skiplist } from './skiplist';

/** Members and their scores. Those that have not changed come from the highest down, which loads fastest. */
export class SkiplistImage extends TableImage {
  private upcoming: Ref;
  private readonly member = new Slice();
  private readonly bound = new Slice();

  constructor(list: Skiplist, instant: Instant, visit: VisitElement) {
    super(list.table, instant, visit, (node) => scoreOf(list.heap, node));
    this.upcoming = list.placeAt(list.size - 1);
  }

  override preserve(node: Ref): void {
    super.preserve(node);
    if (node === this.upcoming) this.upcoming = previousOf(this.heap, node);
  }

  override moved(from: Ref, to: Ref): void {
    if (from === this.upcoming) this.upcoming = to;
  }

  protected override walk(): boolean {
    if (this.upcoming === NOWHERE) return false;
    this.visitIfOwed(this.upcoming);
    this.upcoming = previousOf(this.heap, this.upcoming);
    return true;
  }

  protected override isAhead(node: Ref): boolean {
    const { heap, upcoming } = this;
    if (node === upcoming || upcoming === NOWHERE) return node === upcoming;
    const score = scoreOf(heap, node);
    const highest = scoreOf(heap, upcoming);
    if (score !== highest) return score < highest;
    return readKey(heap, node, this.member).compare(readKey(heap, upcoming, this.bound)) < 0;
  }
}
