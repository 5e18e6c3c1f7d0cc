import { VectorIndex } from '../vector-index';

/** A set that a key holds. */
export class StoredSet extends VectorIndex {
  /** For VINFO: an engine numbers its sets as they come. */
  uid: number | undefined = undefined;
}
