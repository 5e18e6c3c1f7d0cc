import type { Lua } from '../../lua';
import { NIL, type Value } from '../../values';
import type { Pointer } from '../../vm/api';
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
  for (let argument = 1; argument <= count; argument++) packValue(lua, lua.at(argument), 0);
  lua.pushScratch();
  return 1;
}

function packValue(lua: Lua, value: Value, depth: number): void {
  const { values, scratch: output } = lua;
  const type = values.type(value);
  if (type === LuaType.string) {
    const { start, length } = values.bytes(value);
    lua.vm.charge(length);
    if (length < 32) output.byte(Tag.SHORT_STRING | length);
    else writeUnsigned(output, Tag.STRING_8, length);
    output.copy(start, length);
  } else if (type === LuaType.number) writeNumber(output, values.number(value));
  else if (type === LuaType.boolean) output.byte(values.isTruthy(value) ? Tag.TRUE : Tag.FALSE);
  else if (type === LuaType.table && depth < MAX_DEPTH) packTable(lua, values.payload(value), depth + 1);
  else output.byte(Tag.NIL);
}

/** A table is an array if its keys are exactly 1 to n. */
function packTable(lua: Lua, table: Pointer, depth: number): void {
  const { values } = lua;
  const first = values.firstEntry(table);
  let count = 0;
  let highest = 0;
  for (let entry = first; entry !== NIL; entry = values.nextEntry(table, entry), count++)
    highest = Math.max(highest, values.positionOf(table, entry) || Infinity);
  if (highest === count) {
    writeCount(lua.scratch, Tag.SHORT_ARRAY, Tag.ARRAY_16, count);
    for (let position = 1; position <= count; position++)
      packValue(lua, values.element(table, position), depth);
    return;
  }
  writeCount(lua.scratch, Tag.SHORT_MAP, Tag.MAP_16, count);
  for (let entry = first; entry !== NIL; entry = values.nextEntry(table, entry)) {
    packValue(lua, values.keyOf(table, entry), depth);
    packValue(lua, entry, depth);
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
