import { Slice, wordAddressable } from '@russet/bytes/internals';

const SLOTS = 512;

/** A copy that is quick to compare with. */
export function comparable(source: Slice): Slice {
  const copy = new Slice(wordAddressable(source.length));
  source.copyTo(copy.bytes, 0);
  return copy;
}

/** A shortcut past making a string of some bytes, or hashing them all. It may forget anything. */
export class Recent<Item> {
  private readonly keys: (Slice | undefined)[] = new Array(SLOTS).fill(undefined);
  private readonly items: (Item | undefined)[] = new Array(SLOTS).fill(undefined);

  get(key: Slice): Item | undefined {
    const slot = slotOf(key);
    return this.keys[slot]?.equals(key) ? this.items[slot] : undefined;
  }

  /** It keeps `key`. */
  set(key: Slice, item: Item): void {
    this.keys[slotOf(key)] = key;
    this.items[slotOf(key)] = item;
  }

  clear(): void {
    this.keys.fill(undefined);
    this.items.fill(undefined);
  }
}

function slotOf({ bytes, start, end, length }: Slice): number {
  if (length === 0) return 0;
  return (length + bytes[start] * 7 + bytes[start + (length >> 1)] * 31 + bytes[end - 1] * 131) & (SLOTS - 1);
}
