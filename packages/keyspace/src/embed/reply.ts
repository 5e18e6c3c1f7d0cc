import { parseDouble, parseInt64, Slice } from '@russet/bytes';
import { Marker } from '@russet/resp';
import { ReplyError } from '../errors';

/**
 * A reply as plain values. Integers beyond 2^53 are bigints, and an error inside an array, as from EXEC, is a
 * `ReplyError` in its place. Booleans and objects appear only after `HELLO 3`.
 */
export type Reply<Text = string> =
  | Text
  | string
  | number
  | bigint
  | boolean
  | null
  | ReplyError
  | Reply<Text>[]
  | { [field: string]: Reply<Text> };

const CR = 13;
const LETTER_K = 75;
const LETTER_O = 79;

/** Turns the engine's own RESP, which is whole and well formed, into values. */
export class ReplyReader {
  private readonly line = new Slice();
  private at = 0;

  open(bytes: Uint8Array): this {
    this.line.bytes = bytes;
    this.at = 0;
    return this;
  }

  /** How far it has read. */
  get offset(): number {
    return this.at;
  }

  read<Text>(decode: (bulk: Slice) => Text): Reply<Text> {
    const { line, at } = this;
    const { bytes } = line;
    const marker = bytes[at];
    let end = at + 1;
    while (bytes[end] !== CR) end++;
    line.start = at + 1;
    line.end = end;
    this.at = end + 2;
    if (marker === Marker.Status) return isOk(line) ? 'OK' : asText(line);
    if (marker === Marker.Error) return new ReplyError(asText(line));
    if (marker === Marker.Null) return null;
    if (marker === Marker.Boolean) return line.is('t');
    if (marker === Marker.Double) return parseDouble(line) ?? Number.NaN;
    if (marker === Marker.BigNumber) return BigInt(line.latin1());
    const value = parseInt64(line) ?? BigInt(line.latin1());
    if (marker === Marker.Integer) return value;
    return value < 0 ? null : this.readSized(marker, Number(value), decode);
  }

  private readSized<Text>(marker: Marker, size: number, decode: (bulk: Slice) => Text): Reply<Text> {
    if (marker === Marker.Bulk || marker === Marker.Verbatim) {
      const start = this.at;
      this.at += size + 2;
      return decode(
        this.line.point(
          this.line.bytes,
          marker === Marker.Verbatim ? start + 'txt:'.length : start,
          start + size,
        ),
      );
    }
    if (marker === Marker.Map || marker === Marker.Attribute) {
      const pairs = Array.from({ length: size }, () => [String(this.read(asText)), this.read(decode)]);
      return marker === Marker.Map ? Object.fromEntries(pairs) : this.read(decode);
    }
    const items: Reply<Text>[] = [];
    while (items.length < size) items.push(this.read(decode));
    return items;
  }
}

function isOk({ bytes, start, end }: Slice): boolean {
  return end - start === 2 && bytes[start] === LETTER_O && bytes[start + 1] === LETTER_K;
}

/** Up to this length, ASCII is quicker to turn into text here than in a TextDecoder. */
const SHORT_TEXT = 32;
/** An array of character codes for each length. */
const CODES = Array.from({ length: SHORT_TEXT + 1 }, (_, length) => Array.from({ length }, () => 0));

export function asText(bulk: Slice): string {
  const { bytes, start, length } = bulk;
  if (length > SHORT_TEXT) return bulk.toString();
  const codes = CODES[length];
  for (let i = 0; i < length; i++) {
    const byte = bytes[start + i];
    if (byte > 127) return bulk.toString();
    codes[i] = byte;
  }
  return String.fromCharCode.apply(undefined, codes);
}

export function asBytes(bulk: Slice): Uint8Array {
  return bulk.toBytes();
}
