import { NO_BYTES, parseDouble, Slice } from '@russet/bytes/internals';
import type { Lua, Name } from '@russet/lua';
import { Marker } from '@russet/resp';
import { OK, OK_TEXT, pushError } from './error-tables';

const CR = 13;
const MINUS = 45;
const ZERO = 48;
const LETTER_K = 75;
const LETTER_O = 79;
const LETTER_T = 116;
const EXACT_DIGITS = 15;

/** Turns a command's reply, which is trusted to be whole and well formed, into a Lua value. */
export class ReplyReader {
  private bytes = NO_BYTES;
  private at = 0;
  private readonly slice = new Slice();

  constructor(private readonly lua: Lua) {}

  /** Pushes the reply, and says whether it is an error. */
  push(bytes: Uint8Array): boolean {
    this.bytes = bytes;
    this.at = 0;
    this.value();
    return bytes[0] === Marker.Error;
  }

  private value(): void {
    const { lua } = this;
    const marker = this.bytes[this.at++];
    if (marker === Marker.Bulk) this.bulk(this.integer());
    else if (marker === Marker.Integer) lua.pushNumber(this.integer());
    else if (marker === Marker.Status) this.status();
    else if (marker === Marker.Error) pushError(lua, this.line().latin1(), true);
    else if (!this.resp3Value(marker)) this.array(this.integer());
  }

  private resp3Value(marker: number): boolean {
    const { lua } = this;
    switch (marker) {
      case Marker.Null:
        this.line();
        lua.pushNil();
        return true;
      case Marker.Boolean:
        lua.pushBoolean(this.bytes[this.line().start] === LETTER_T);
        return true;
      case Marker.Double:
        lua.pushTable();
        lua.pushNumber(parseDouble(this.line()) ?? Number.NaN);
        lua.setField('double');
        return true;
      case Marker.BigNumber:
        this.lineAsField('big_number');
        return true;
      case Marker.Verbatim:
        this.verbatim(this.integer());
        return true;
      case Marker.Map:
      case Marker.Set:
        this.entries(marker === Marker.Map ? 'map' : 'set', this.integer());
        return true;
      case Marker.Attribute:
        // Scripts do not see attributes.
        this.entries('map', this.integer());
        lua.pop();
        this.value();
        return true;
      default:
        return false;
    }
  }

  private bulk(length: number): void {
    if (length < 0) this.lua.pushBoolean(false);
    else this.lua.pushBytes(this.take(length, 2));
  }

  private array(count: number): void {
    const { lua } = this;
    if (count < 0) {
      lua.pushBoolean(false);
      return;
    }
    lua.needRoom(6, 'nested reply');
    lua.pushTable(count);
    for (let position = 1; position <= count; position++) {
      if (this.bytes[this.at] === Marker.Bulk && this.bytes[this.at + 1] !== MINUS) {
        this.at++;
        const { bytes, start, end } = this.take(this.integer(), 2);
        lua.setBytesElement(position, bytes, start, end);
      } else {
        this.value();
        lua.setElement(position);
      }
    }
  }

  private entries(kind: 'map' | 'set', count: number): void {
    const { lua } = this;
    lua.needRoom(8, 'nested reply');
    lua.pushTable();
    lua.pushTable();
    for (let i = 0; i < count; i++) {
      this.value();
      if (kind === 'map') this.value();
      else lua.pushBoolean(true);
      lua.setEntry();
    }
    lua.setField(kind);
  }

  private verbatim(length: number): void {
    const { lua } = this;
    lua.pushTable();
    lua.pushTable();
    lua.pushBytes(this.take(3, 1));
    lua.setField('format');
    this.bulk(length - 4);
    lua.setField('string');
    lua.setField('verbatim_string');
  }

  private status(): void {
    const { lua, bytes, at } = this;
    const isOk = bytes[at] === LETTER_O && bytes[at + 1] === LETTER_K && bytes[at + 2] === CR;
    if (!isOk) {
      this.lineAsField(OK);
      return;
    }
    this.at += 4;
    lua.pushTable(0, 1);
    lua.pushName(OK_TEXT);
    lua.setField(OK);
  }

  private lineAsField(name: Name | string): void {
    this.lua.pushTable(0, 1);
    this.lua.pushBytes(this.line());
    this.lua.setField(name);
  }

  private integer(): number {
    const { bytes, at: start } = this;
    const isNegative = bytes[start] === MINUS;
    let end = isNegative ? start + 1 : start;
    let value = 0;
    for (; bytes[end] !== CR; end++) value = value * 10 + (bytes[end] - ZERO);
    if (end - start > EXACT_DIGITS) return Number(this.line().latin1());
    this.at = end + 2;
    return isNegative ? -value : value;
  }

  private line(): Slice {
    let end = this.at;
    while (this.bytes[end] !== CR) end++;
    return this.take(end - this.at, 2);
  }

  private take(length: number, separator: number): Slice {
    this.slice.point(this.bytes, this.at, this.at + length);
    this.at += length + separator;
    return this.slice;
  }
}
