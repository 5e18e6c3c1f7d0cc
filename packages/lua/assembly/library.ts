// The common cases of the library functions that scripts call most. Each leaves the others, and all errors, to the
// function that it stands before.

import { collectIfDue } from './collector';
import { burn } from './fuel';
import { runHostFunction } from './host';
import { readPlainNumber } from './numbers';
import { isNull, LuaString, Mark, SHARED, Thread, Type, Value } from './objects';
import { slotFor } from './tables';
import { format, join, NO_STRING } from './text';
import * as vm from './vm';

/** What the cheapest call of a host function costs. */
const HOST_CALL_FUEL = 64;
/** The names of the types from nil to thread, each from its first use. */
const TYPE_NAMES = memory.data(9 * 4, 4);

/** The code of every host function. Its first upvalue says which. */
export function callHost(thread: Thread): i32 {
  burn(HOST_CALL_FUEL);
  return runHostFunction(thread, <i32>thread.frame.callee.closure.firstCUpvalue.number);
}

/** -1, which is no type, for a missing argument or an index of another kind. */
function typeAt(thread: Thread, argument: i32): Type {
  const value = thread.base.plus(argument - 1);
  return argument > 0 && value.isBelow(thread.top) ? value.type : -1;
}

function returnString(thread: Thread, string: LuaString): i32 {
  thread.push().setString(string);
  collectIfDue(thread);
  return 1;
}

export function checkType(thread: Thread, argument: i32, type: Type): void {
  if (typeAt(thread, argument) !== type) vm.luaL_checktype(thread, argument, type);
}

export function checkNumber(thread: Thread, argument: i32): f64 {
  if (typeAt(thread, argument) === Type.Number) return thread.base.plus(argument - 1).number;
  return vm.luaL_checknumber(thread, argument);
}

export function checkInteger(thread: Thread, argument: i32): i32 {
  if (typeAt(thread, argument) === Type.Number) return <i32>thread.base.plus(argument - 1).number;
  return vm.luaL_checkinteger(thread, argument);
}

export function checkString(thread: Thread, argument: i32, length: usize): usize {
  if (typeAt(thread, argument) !== Type.String) return vm.luaL_checklstring(thread, argument, length);
  const string = thread.base.plus(argument - 1).string;
  if (length !== 0) store<usize>(length, string.length);
  return string.bytes;
}

export function baseType(thread: Thread): i32 {
  const type = typeAt(thread, 1);
  if (type < 0) return vm.luaB_type(thread);
  const known = load<LuaString>(type * 4, TYPE_NAMES);
  if (!isNull(known)) return returnString(thread, known);
  vm.luaB_type(thread);
  const name = thread.top.plus(-1).string;
  name.marks |= <u8>Mark.Fixed;
  store<LuaString>(type * 4, name, TYPE_NAMES);
  return 1;
}

export function baseToNumber(thread: Thread): i32 {
  if (thread.argumentCount !== 1) return callHost(thread);
  const value = thread.base;
  if (value.type === Type.String) {
    const number = readPlainNumber(value.string.bytes);
    if (isNaN(number)) return callHost(thread);
    value.setNumber(number);
  } else if (value.type !== Type.Number) {
    value.type = Type.Nil;
  }
  return 1;
}

/** No script can give numbers or strings a `__tostring`. */
export function baseToString(thread: Thread): i32 {
  const type = thread.argumentCount === 1 ? thread.base.type : Type.Nil;
  if (type === Type.Number) return returnString(thread, join(thread, thread.base, thread.top, NO_STRING));
  return type === Type.String ? 1 : callHost(thread);
}

export function baseUnpack(thread: Thread): i32 {
  const given = thread.argumentCount;
  if (typeAt(thread, 1) !== Type.Table) return callHost(thread);
  if ((given > 1 && typeAt(thread, 2) !== Type.Number) || (given > 2 && typeAt(thread, 3) !== Type.Number))
    return callHost(thread);
  const table = thread.base.table;
  const first = table.element(given > 1 ? thread.base.plus(1).number : 1);
  const last = table.element(given > 2 ? thread.base.plus(2).number : vm.luaH_getn(table));
  const count = first.countUpTo(last) + 1;
  if (isNull(first) || isNull(last) || count <= 0 || !vm.lua_checkstack(thread, count))
    return callHost(thread);
  burn(count);
  const results = thread.top;
  for (let i = 0; i < count; i++) results.plus(i).copy(first.plus(i));
  thread.top = results.plus(count);
  return count;
}

export function stringFormat(thread: Thread): i32 {
  if (typeAt(thread, 1) !== Type.String) return callHost(thread);
  const result = format(thread, thread.base.string, thread.base.plus(1), thread.top);
  return isNull(result) ? callHost(thread) : returnString(thread, result);
}

export function tableConcat(thread: Thread): i32 {
  const given = thread.argumentCount;
  if (typeAt(thread, 1) !== Type.Table || given > 2 || (given === 2 && typeAt(thread, 2) !== Type.String))
    return vm.tconcat(thread);
  const table = thread.base.table;
  const count = <u32>vm.luaH_getn(table);
  if (count > table.arraySize) return vm.tconcat(thread);
  const separator = given === 2 ? thread.base.plus(1).string : NO_STRING;
  const result = join(thread, table.array, table.array.plus(count), separator);
  return isNull(result) ? vm.tconcat(thread) : returnString(thread, result);
}

export function tableInsert(thread: Thread): i32 {
  if (thread.argumentCount !== 2 || thread.base.type !== Type.Table) return vm.tinsert(thread);
  const table = thread.base.table;
  const value = thread.base.plus(1);
  const position: Value = thread.top;
  position.setNumber(vm.luaH_getn(table) + 1);
  let slot = table.element(position.number);
  if (isNull(slot) || table.marks & Mark.Frozen) slot = slotFor(thread, table, position);
  slot.copy(value);
  SHARED.noteStore(table, value);
  return 0;
}
