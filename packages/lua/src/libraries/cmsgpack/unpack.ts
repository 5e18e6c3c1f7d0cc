import { copyBytes } from '@russet/bytes/internals';
import { type Lua, MAX_NESTING } from '../../lua';
import type { Pointer } from '../../vm/api';
import * as Tag from './tags';

/**
 * Pushes up to `limit` values of the first argument, from `offset`, after the offset of the next one
 * or -1. If both are 0, it pushes every value and no offset.
 */
export function unpack(lua: Lua, limit: number, offset: number): number {
  const { start, end, length } = lua.checkBytes(1);
  if (offset < 0 || limit < 0) {
    lua.fail(`Invalid request to unpack with offset of ${offset} and limit of ${length}.`);
  }
  if (offset > length) lua.fail(`Start offset ${offset} greater than input length ${length}.`);
  const all = limit === 0 && offset === 0;
  lua.pop(lua.size - 1);
  if (!all) lua.pushNil();
  const reader = new Reader(lua, start + offset, end);
  for (let count = 0; reader.at < end && (all || count < limit); count++) reader.pushValue(0);
  if (!all) {
    lua.pushNumber(reader.at === end ? -1 : reader.at - start);
    lua.replace(2);
  }
  return lua.size - 1;
}

class Reader {
  constructor(
    private readonly lua: Lua,
    public at: Pointer,
    private readonly end: Pointer,
  ) {}

  pushValue(depth: number): void {
    const { lua } = this;
    if (depth > MAX_NESTING) lua.fail('Too many nested data structures in input.');
    const tag = this.unsigned(1);
    lua.needRoom(2, 'too many return values at once; use unpack_one or unpack_limit instead.');
    if (tag < Tag.SHORT_MAP) lua.pushNumber(tag);
    else if (tag < Tag.SHORT_ARRAY) this.pushMap(tag - Tag.SHORT_MAP, depth);
    else if (tag < Tag.SHORT_STRING) this.pushArray(tag - Tag.SHORT_ARRAY, depth);
    else if (tag < Tag.NIL) this.pushString(tag - Tag.SHORT_STRING);
    else if (tag >= Tag.NEGATIVE) lua.pushNumber(tag - 256);
    else if (tag >= Tag.MAP_16) this.pushMap(this.unsigned(2 << (tag - Tag.MAP_16)), depth);
    else if (tag >= Tag.ARRAY_16) this.pushArray(this.unsigned(2 << (tag - Tag.ARRAY_16)), depth);
    else if (tag >= Tag.STRING_8) this.pushString(this.unsigned(1 << (tag - Tag.STRING_8)));
    else if (tag === Tag.NIL) lua.pushNil();
    else if (tag === Tag.TRUE || tag === Tag.FALSE) lua.pushBoolean(tag === Tag.TRUE);
    else lua.pushNumber(this.number(tag));
  }

  private number(tag: number): number {
    if (tag === Tag.FLOAT_32) return this.load(4).getFloat32(0);
    if (tag === Tag.FLOAT_64) return this.load(8).getFloat64(0);
    if (tag < Tag.UINT_8 || tag > Tag.INT_8 + 3) this.lua.fail('Bad data format in input.');
    const size = 1 << (tag & 3);
    // Redis reads even an unsigned 64-bit integer as signed.
    if (size === 8) return (this.unsigned(4) | 0) * 2 ** 32 + this.unsigned(4);
    const unused = 32 - 8 * size;
    return tag < Tag.INT_8 ? this.unsigned(size) : (this.unsigned(size) << unused) >> unused;
  }

  private pushString(length: number): void {
    this.lua.pushString(this.take(length), length);
  }

  /** Tables grow as they would in Redis, since `#` and `pairs` can tell how one was sized. */
  private pushArray(count: number, depth: number): void {
    this.lua.pushTable();
    for (let position = 1; position <= count; position++) {
      this.pushValue(depth + 1);
      this.lua.setElement(position);
    }
  }

  private pushMap(count: number, depth: number): void {
    this.lua.pushTable();
    for (let i = 0; i < count; i++) {
      this.pushValue(depth + 1);
      this.pushValue(depth + 1);
      this.lua.setEntry();
    }
  }

  private unsigned(size: number): number {
    const { bytes } = this.lua.vm;
    let value = 0;
    for (let at = this.take(size); at < this.at; at++) value = value * 256 + bytes[at];
    return value;
  }

  private load(size: number): DataView {
    const start = this.take(size);
    copyBytes(this.lua.vm.bytes, start, this.at, this.lua.scratch.numberBytes, 0);
    return this.lua.scratch.number;
  }

  private take(size: number): Pointer {
    if (size > this.end - this.at) this.lua.fail('Missing bytes in input.');
    this.at += size;
    return this.at - size;
  }
}
