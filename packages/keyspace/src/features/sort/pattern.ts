import { Slice, type Spare } from '@russet/bytes/internals';
import type { Client } from '../../runtime/client';
import { readField } from '../hash/access';

const HASH_SIGN = 35;
const STAR = 42;
const DASH = 45;
const ARROW_HEAD = 62;

/** The argument of BY or GET: `#` for the element itself, `prefix*suffix` or `prefix*suffix->field`. */
export class Pattern {
  /** Without a star it names no key. */
  readonly isConstant: boolean;
  readonly isElement: boolean;
  private readonly prefix: Slice;
  private readonly suffix: Slice;
  private readonly field: Slice | undefined;
  private readonly key = new Slice();

  constructor({ bytes, start, end }: Slice) {
    let star = -1;
    let arrow = -1;
    let at = start;
    // Redis searches it as a C string, which ends at a zero byte.
    for (; at < end && bytes[at] !== 0; at++) {
      if (star < 0 && bytes[at] === STAR) star = at;
      else if (star >= 0 && arrow < 0 && bytes[at] === ARROW_HEAD && bytes[at - 1] === DASH) arrow = at - 1;
    }
    const hasField = arrow >= 0 && arrow + 2 < at;
    this.isConstant = star < 0;
    this.isElement = at === start + 1 && bytes[start] === HASH_SIGN;
    this.prefix = new Slice(bytes, start, star);
    this.suffix = new Slice(bytes, star + 1, hasField ? arrow : end);
    this.field = hasField ? new Slice(bytes, arrow + 2, end) : undefined;
  }

  /** Valid until the next look-up. Undefined if the key or field is missing, or the key is of another type. */
  lookUp(client: Client, element: Slice, name: Spare<Uint8Array>): Slice | undefined {
    if (this.isConstant) return this.isElement ? element : undefined;
    const { prefix, suffix } = this;
    const bytes = name.take(prefix.length + element.length + suffix.length);
    const end = suffix.copyTo(bytes, element.copyTo(bytes, prefix.copyTo(bytes, 0)));
    const { entries } = client.core;
    const mark = entries.mark();
    const value = this.read(client, this.key.point(bytes, 0, end));
    entries.unwind(mark);
    return value;
  }

  private read(client: Client, key: Slice): Slice | undefined {
    const entry = client.db.read(key);
    if (this.field === undefined) return entry?.type === 'string' ? entry.string() : undefined;
    return entry?.type === 'hash' ? readField(client.db, key, entry, this.field) : undefined;
  }
}
