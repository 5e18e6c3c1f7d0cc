// JSON that is made a little at a time, so that no value has to fit one string, or the JavaScript heap.
import { isUtf8 } from 'node:buffer';
import { StringDecoder } from 'node:string_decoder';
import { Slice } from '@russet/bytes';
import { asBuffer } from '../common/text';

/** Text is decoded, and passed on, about this much at a time. */
const PIECE_LENGTH = 64 * 1024;

/** `JSON.stringify` lets these through, and a terminal may obey them. */
const UNESCAPED_CONTROLS = /[\x7f-\x9f]/g;
const escapeControl = (character: string) => `\\u00${character.charCodeAt(0).toString(16)}`;
const withoutControls = (json: string) => json.replace(UNESCAPED_CONTROLS, escapeControl);
const quoted = (text: string) => withoutControls(JSON.stringify(text));

class LongText {
  constructor(
    readonly bytes: Buffer,
    readonly encoding: 'utf8' | 'base64',
  ) {}
}

function decoded(bytes: Buffer, encoding: 'utf8' | 'base64'): string | LongText {
  return bytes.length > PIECE_LENGTH ? new LongText(bytes, encoding) : bytes.toString(encoding);
}

/** Text if the bytes are UTF-8, so that nothing is lost either way. A long one is not copied. */
export function textOrBase64(slice: Slice): unknown {
  const bytes = asBuffer(slice.view());
  return isUtf8(bytes) ? decoded(bytes, 'utf8') : { base64: decoded(bytes, 'base64') };
}

/** A module's bytes may be a name or a filter's bits, and bits that are mostly zeros are often UTF-8 too. */
function moduleBytes(bytes: Buffer): unknown {
  return bytes.includes(0) ? { base64: decoded(bytes, 'base64') } : textOrBase64(new Slice(bytes));
}

/** The numbers that JSON cannot hold become strings. */
function numberText(number: number): string {
  if (Number.isNaN(number)) return '"nan"';
  if (!Number.isFinite(number)) return number > 0 ? '"inf"' : '"-inf"';
  return Object.is(number, -0) ? '-0.0' : String(number);
}

/**
 * As `JSON.stringify`, but any iterable is an array, and integers beyond a double become strings. It also takes
 * what an extension's `contents` may hold.
 */
export class JsonWriter {
  private text = '';

  constructor(private readonly pass: (piece: string) => void) {}

  /** Passes on the start of a long text in pieces, and returns the rest. */
  write(data: unknown): string {
    this.text = '';
    this.add(data);
    return this.text;
  }

  private add(data: unknown): void {
    if (typeof data === 'string') this.put(quoted(data));
    else if (typeof data === 'bigint') this.put(`"${data}"`);
    else if (typeof data === 'number') this.put(numberText(data));
    else if (typeof data !== 'object' || data === null) this.put(String(data ?? null));
    else if (data instanceof LongText) this.addLongText(data);
    else if (data instanceof Uint8Array) this.add(moduleBytes(asBuffer(data)));
    else if ('rawJSON' in data) this.addPieces(asBuffer(data.rawJSON as Uint8Array), 'utf8', withoutControls);
    else if (Symbol.iterator in data) this.addItems(data as Iterable<unknown>);
    else this.addFields(data);
  }

  private addItems(items: Iterable<unknown>): void {
    let separator = '';
    this.put('[');
    for (const item of items) {
      this.put(separator);
      this.add(item);
      separator = ',';
    }
    this.put(']');
  }

  private addFields(fields: object): void {
    let separator = '';
    this.put('{');
    for (const [name, value] of Object.entries(fields)) {
      this.put(`${separator}"${name}":`);
      this.add(value);
      separator = ',';
    }
    this.put('}');
  }

  private addLongText({ bytes, encoding }: LongText): void {
    this.put('"');
    this.addPieces(bytes, encoding, (text) => quoted(text).slice(1, -1));
    this.put('"');
  }

  private addPieces(bytes: Buffer, encoding: LongText['encoding'], spell: (text: string) => string): void {
    const decoder = new StringDecoder(encoding);
    for (let at = 0; at < bytes.length; at += PIECE_LENGTH) {
      this.put(spell(decoder.write(bytes.subarray(at, at + PIECE_LENGTH))));
    }
    this.put(decoder.end());
  }

  private put(text: string): void {
    this.text += text;
    if (this.text.length < PIECE_LENGTH) return;
    this.pass(this.text);
    this.text = '';
  }
}
