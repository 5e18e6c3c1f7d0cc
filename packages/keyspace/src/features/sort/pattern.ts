import { Slice } from '@russet/bytes';
import { upToZeroByte } from '../../arguments';
import type { Client } from '../../runtime/client';
import { readField } from '../hash/access';

/** The argument of BY or GET: `#` for the element itself, `prefix*suffix` or `prefix*suffix->field`. */
export class Pattern {
  /** Without a star it names no key. */
  readonly isConstant: boolean;
  readonly isElement: boolean;
  private readonly prefix: string;
  private readonly suffix: string;
  private readonly field: Slice | undefined;

  constructor(argument: Slice) {
    const text = argument.latin1();
    const searched = upToZeroByte(text);
    const star = searched.indexOf('*');
    const arrow = searched.indexOf('->', star + 1);
    const hasField = arrow >= 0 && arrow + 2 < searched.length;
    this.isConstant = star < 0;
    this.isElement = searched === '#';
    this.prefix = text.slice(0, star);
    this.suffix = text.slice(star + 1, hasField ? arrow : undefined);
    this.field = hasField ? Slice.fromLatin1(text.slice(arrow + 2)) : undefined;
  }

  /** Valid until the next look-up. Undefined if the key or field is missing, or the key is of another type. */
  lookUp(client: Client, element: Slice): Slice | undefined {
    if (this.isConstant) return this.isElement ? element : undefined;
    return this.read(client, Slice.fromLatin1(this.prefix + element.latin1() + this.suffix));
  }

  private read(client: Client, key: Slice): Slice | undefined {
    const entry = client.db.read(key);
    if (this.field === undefined) return entry?.type === 'string' ? entry.string() : undefined;
    return entry?.type === 'hash' ? readField(client.db, key, entry, this.field) : undefined;
  }
}
