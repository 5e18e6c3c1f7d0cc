import { INT64_TEXT_LENGTH, type Slice, writeDecimal } from '@russet/bytes/internals';
import type { Bytes } from '../tree/bytes';
import { DECIMAL, NULL, placesOf, readSigned, TRUE } from '../tree/encoding';
import { Kind } from '../tree/kinds';
import type { Node } from '../tree/node';
import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  OPEN_ARRAY,
  OPEN_OBJECT,
  POINT,
  QUOTE,
  ZERO,
} from './characters';
import { floatText } from './number-text';
import { Serializer } from './serializer';

/** What JSON.GET's options of these names put between tokens. */
export interface Spacing {
  indent?: Slice;
  newline?: Slice;
  space?: Slice;
}

/** The longest escape of one byte. */
const ESCAPE_BYTES = 6;

export class TextPrinter extends Serializer {
  private depth = 0;

  constructor(
    out: Bytes,
    private readonly spacing?: Spacing,
    /** Whether packed floats get all their digits, so that the text reads back as the same numbers. */
    private readonly isExact = false,
  ) {
    super(out);
  }

  /** With `beginMember`, `name` and `leave`, for a container that is not in any document. */
  enter(isObject: boolean): void {
    this.out.byte(isObject ? OPEN_OBJECT : OPEN_ARRAY);
    this.depth++;
  }

  leave(isObject: boolean, count: number): void {
    this.depth--;
    if (count > 0 && this.spacing) this.breakLine(this.spacing);
    this.out.byte(isObject ? CLOSE_OBJECT : CLOSE_ARRAY);
  }

  override beginMember(position: number): void {
    if (position > 0) this.out.byte(COMMA);
    if (this.spacing) this.breakLine(this.spacing);
  }

  protected beginContainer({ kind }: Node): void {
    this.enter(kind === Kind.Object);
  }

  protected override endContainer({ kind, count }: Node): void {
    this.leave(kind === Kind.Object, count);
  }

  protected override endName(): void {
    this.out.byte(COLON);
    if (this.spacing) this.add(this.spacing.space);
  }

  protected scalar(node: Node, packedAs: Kind): void {
    const { out } = this;
    const { tag } = node;
    const kind = this.isExact || packedAs < Kind.F16 ? Kind.F64 : packedAs;
    if (!node.isNumber) out.latin1(tag === NULL ? 'null' : tag === TRUE ? 'true' : 'false');
    else if (node.type === 'integer')
      out.length = writeDecimal(out.reserve(INT64_TEXT_LENGTH), out.length, node.number);
    else if (tag < DECIMAL || kind !== Kind.F64) out.latin1(floatText(node.number as number, kind));
    else this.decimal(readSigned(node.bytes, node.at + 1, (tag & 7) + 1), placesOf(tag));
  }

  protected beginText(): void {
    this.out.byte(QUOTE);
  }

  protected override endText(): void {
    this.out.byte(QUOTE);
  }

  protected textPart(bytes: Uint8Array, start: number, end: number): void {
    const { out } = this;
    const target = out.reserve((end - start) * ESCAPE_BYTES);
    let to = out.length;
    for (let at = start; at < end; at++) {
      const byte = bytes[at];
      if (byte >= 32 && byte !== QUOTE && byte !== BACKSLASH) {
        target[to++] = byte;
      } else {
        out.length = to;
        out.latin1(JSON.stringify(String.fromCharCode(byte)).slice(1, -1));
        to = out.length;
      }
    }
    out.length = to;
  }

  private decimal(digits: number, places: number): void {
    const { out } = this;
    if (digits < 0) out.latin1('-');
    const bytes = out.reserve(INT64_TEXT_LENGTH);
    const start = out.length;
    const written = writeDecimal(bytes, start, Math.abs(digits));
    const end = Math.max(written, start + places + 1) + 1;
    // The digits move right, past the point and any zeros that belong before them.
    for (let to = end - 1, from = written - 1; to >= start; to--) {
      bytes[to] = to === end - 1 - places ? POINT : from >= start ? bytes[from--] : ZERO;
    }
    out.length = end;
  }

  private breakLine({ newline, indent }: Spacing): void {
    this.add(newline);
    for (let level = 0; level < this.depth; level++) this.add(indent);
  }

  private add(text: Slice | undefined): void {
    if (text) this.out.add(text.bytes, text.start, text.end);
  }
}
