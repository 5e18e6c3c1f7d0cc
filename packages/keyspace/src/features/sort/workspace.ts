import { StringList, spareBytes, spareDoubles, spareInts } from '@russet/bytes/internals';
import { type Context, LIST, List } from '@russet/containers/internals';

/** What one SORT works in. Meant to be reused. */
export class Workspace {
  readonly elements = new StringList();
  /** What BY names for each element. */
  readonly weights = new StringList();
  /** What GET names. */
  readonly values = new StringList();
  readonly order = spareInts();
  readonly keys = spareDoubles();
  /** For the key that a pattern names. */
  readonly name = spareBytes();

  private list: List | undefined = undefined;

  /** An empty list, valid until `clear`. Making its bytes anew would cost as much as a short sort. */
  emptyList(context: Context): List {
    this.list ??= new List(context);
    return this.list;
  }

  clear(): void {
    if (this.list !== undefined) LIST.initialise(this.list.cell);
    this.elements.clear();
    this.weights.clear();
    this.values.clear();
  }
}
