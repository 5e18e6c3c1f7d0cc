// What the host does most to a stack, each in one call. src/stack.ts describes them.

import { collectIfDue } from './collector';
import { addressOf, LuaString, Mark, SHARED, Table, Thread, Type, Value } from './objects';
import { intern } from './strings';
import { createTable, slotFor } from './tables';

/** The stack has room for one value above its top, even when it is full. */
function keyAbove(thread: Thread): Value {
  return thread.top;
}

function put(table: Table, slot: Value, value: Value): void {
  slot.copy(value);
  SHARED.noteStore(table, value);
}

export function pushTable(thread: Thread, arraySize: u32, nodeCount: u32): void {
  collectIfDue(thread);
  const table = inline.always(createTable(thread, arraySize, nodeCount));
  thread.push().set(Type.Table, addressOf(table));
}

export function pushString(thread: Thread, bytes: usize, length: usize): void {
  collectIfDue(thread);
  const string = intern(thread, bytes, length);
  thread.push().setString(string);
}

export function setElement(thread: Thread, position: i32): void {
  const value = thread.top.plus(-1);
  const table = value.plus(-1).table;
  let slot = table.array.plus(position - 1);
  if (<u32>(position - 1) >= table.arraySize || table.marks & Mark.Frozen) {
    keyAbove(thread).setNumber(position);
    slot = slotFor(thread, table, keyAbove(thread));
  }
  put(table, slot, value);
  thread.top = value;
}

export function setStringElement(thread: Thread, position: i32, bytes: usize, length: usize): void {
  inline.always(pushString(thread, bytes, length));
  inline.always(setElement(thread, position));
}

export function setEntry(thread: Thread): void {
  const key = thread.top.plus(-2);
  const table = key.plus(-1).table;
  put(table, slotFor(thread, table, key), key.plus(1));
  thread.top = key;
}

export function setField(thread: Thread, name: LuaString): void {
  popInto(thread, thread.top.plus(-2).table, name);
}

export function setGlobal(thread: Thread, name: LuaString): void {
  const globals = changetype<Table>(<usize>thread.globals);
  const frozen = globals.marks & <u8>Mark.Frozen;
  globals.marks ^= frozen;
  popInto(thread, globals, name);
  globals.marks |= frozen;
}

function popInto(thread: Thread, table: Table, name: LuaString): void {
  const value = thread.top.plus(-1);
  keyAbove(thread).setString(name);
  put(table, slotFor(thread, table, keyAbove(thread)), value);
  thread.top = value;
}
