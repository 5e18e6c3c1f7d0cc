import { StringList, spareBytes, spareDoubles, spareInts } from '@russet/bytes/internals';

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

  clear(): void {
    this.elements.clear();
    this.weights.clear();
    this.values.clear();
  }
}
