import type { Lua } from '../../lua';
import { LuaType } from '../../vm/layout';
import type { Scratch } from '../../vm/scratch';
import * as Tag from './tags';

/** Tables nested deeper become nil, which also ends cycles. */
const MAX_DEPTH = 16;

export function pack(lua: Lua): number {
  const count = lua.size;
  if (count === 0) lua.failArgument(0, 'MessagePack pack needs input.');
  if (!lua.reserve(count)) lua.failArgument(0, 'Too many arguments for MessagePack pack.');
  lua.scratch.clear();
  for (let argument = 1; argument <= count; argument++) {
    lua.pushCopy(argument);
    packTop(lua, 0);
  }
  lua.pushScratch();
  return 1;
}

/** Appends the top value, and pops it. */
function packTop(lua: Lua, depth: number): void {
  const output = lua.scratch;
  const type = lua.type(-1);
  if (type === LuaType.string) {
    const { start, length } = lua.bytes(-1);
    if (length < 32) output.byte(Tag.SHORT_STRING | length);
    else writeUnsigned(output, Tag.STRING_8, length);
    output.copy(start, length);
  } else if (type === LuaType.number) writeNumber(output, lua.number(-1));
  else if (type === LuaType.boolean) output.byte(lua.isTruthy(-1) ? Tag.TRUE : Tag.FALSE);
  else if (type === LuaType.table && depth < MAX_DEPTH) packTable(lua, depth + 1);
  else output.byte(Tag.NIL);
  lua.pop();
}

/** A table is an array if its keys are exactly 1 to n. */
function packTable(lua: Lua, depth: number): void {
  lua.needRoom(3, 'in function mp_encode_lua_table_as_map');
  let count = 0;
  let highest = 0;
  for (lua.pushNil(); lua.next(); lua.pop(), count++) {
    const key = lua.type(-2) === LuaType.number ? lua.number(-2) : 0;
    highest = key > 0 && Number.isInteger(key) ? Math.max(highest, key) : Infinity;
  }
  if (highest === count) {
    writeCount(lua.scratch, Tag.SHORT_ARRAY, Tag.ARRAY_16, count);
    for (let position = 1; position <= count; position++) {
      lua.pushElement(-1, position);
      packTop(lua, depth);
    }
    return;
  }
  writeCount(lua.scratch, Tag.SHORT_MAP, Tag.MAP_16, count);
  for (lua.pushNil(); lua.next(); packTop(lua, depth)) {
    lua.pushCopy(-2);
    packTop(lua, depth);
  }
}

function writeCount(output: Scratch, shortTag: number, tag16: number, count: number): void {
  if (count < 16) output.byte(shortTag | count);
  else if (count < 2 ** 16) writeInteger(output, tag16, count, 2);
  else writeInteger(output, tag16 + 1, count, 4);
}

function writeNumber(output: Scratch, value: number): void {
  if (!Number.isInteger(value) || value >= 2 ** 63 || value < -(2 ** 63)) writeFloat(output, value);
  else if (value >= -32 && value < 128) output.byte(value);
  else if (value > 0) writeUnsigned(output, Tag.UINT_8, value);
  else {
    const scale = scaleFor(-2 * value - 1);
    writeInteger(output, Tag.INT_8 + scale, value, 1 << scale);
  }
}

function writeUnsigned(output: Scratch, tag8: number, value: number): void {
  const scale = scaleFor(value);
  writeInteger(output, tag8 + scale, value, 1 << scale);
}

/** The value fits in `1 << scale` bytes. */
function scaleFor(value: number): number {
  if (value < 2 ** 16) return value < 2 ** 8 ? 0 : 1;
  return value < 2 ** 32 ? 2 : 3;
}

function writeInteger(output: Scratch, tag: number, value: number, size: number): void {
  output.number.setInt32(0, Math.floor(value / 2 ** 32));
  output.number.setInt32(4, value);
  output.byte(tag);
  output.import(output.numberBytes, 8 - size, 8);
}

function writeFloat(output: Scratch, value: number): void {
  const isSingle = Math.fround(value) === value;
  if (isSingle) output.number.setFloat32(0, value);
  else output.number.setFloat64(0, value);
  output.byte(isSingle ? Tag.FLOAT_32 : Tag.FLOAT_64);
  output.import(output.numberBytes, 0, isSingle ? 4 : 8);
}
