import { copyBytes, Slice, wordAddressable } from '@russet/bytes/internals';
import type { ReadonlyEntry } from './entry';

const KEPT_BYTES = 128;

/** A key's name that outlives its entry, until the next `take`. Only a long one costs an allocation. */
export class KeyCopy {
  readonly key = new Slice();
  private readonly kept = wordAddressable(KEPT_BYTES);

  take(entry: ReadonlyEntry): Slice {
    const { bytes, start, end } = entry.key();
    const room = end - start <= KEPT_BYTES ? this.kept : new Uint8Array(end - start);
    return this.key.point(room, 0, copyBytes(bytes, start, end, room, 0));
  }
}
