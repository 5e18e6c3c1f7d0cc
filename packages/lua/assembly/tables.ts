// `pairs` and `#` show where keys lie and how a table has grown, so each key goes where Lua would put it.

import { burn } from './fuel';
import { HEAP, reallocate } from './heap';
import {
  addressOf,
  isNull,
  LuaString,
  Mark,
  NO_NODES,
  NODE_SIZE,
  Node,
  SHARED,
  Table,
  Thread,
  Type,
  VALUE_SIZE,
  Value,
} from './objects';
import { prepareKey } from './strings';
import { luaH_new, luaH_set, newkey } from './vm';

/** Larger tables are left to Lua, whose loops burn fuel and whose sizes are checked. */
const MAX_SIZE: u32 = 4096;

/** The base-2 logarithm, rounded up. */
function logOf(count: u32): u32 {
  return 32 - clz(count - 1);
}

export function createTable(thread: Thread, arraySize: u32, nodeCount: u32): Table {
  if (max(arraySize, nodeCount) > MAX_SIZE) return luaH_new(thread, arraySize, nodeCount);
  burn(1 + arraySize + nodeCount);
  const table = changetype<Table>(HEAP.allocate(thread, offsetof<Table>()));
  SHARED.adopt(table, Type.Table);
  table.absentMethods = 0xff;
  table.logNodeCount = 0;
  // No metatable, and no array.
  store<u64>(addressOf(table), 0, offsetof<Table>('metatable'));
  table.nodes = NO_NODES;
  table.freeEnd = NO_NODES;
  table.arraySize = 0;
  if (arraySize > 0) {
    const array = changetype<Value>(HEAP.allocate(thread, arraySize * VALUE_SIZE));
    array.clearUpTo(array.plus(arraySize));
    table.array = array;
    table.arraySize = arraySize;
  }
  if (nodeCount > 0) giveNodes(thread, table, logOf(nodeCount));
  return table;
}

function giveNodes(thread: Thread, table: Table, logCount: u32): void {
  const nodes = changetype<Node>(HEAP.allocate(thread, NODE_SIZE << logCount));
  const end = nodes.plus(1 << logCount);
  for (let node = nodes; node !== end; node = node.plus(1)) {
    node.valueType = Type.Nil;
    // No key, and no next node.
    store<u64>(addressOf(node), 0, offsetof<Node>('keyType'));
  }
  table.nodes = nodes;
  table.freeEnd = end;
  table.logNodeCount = <u8>logCount;
}

/** The place of a key's value, which is made if there is none. */
export function slotFor(thread: Thread, table: Table, key: Value): Value {
  if (key.type !== Type.String || table.marks & Mark.Frozen) return luaH_set(thread, table, key);
  const name = key.string;
  table.absentMethods = 0;
  for (let node = table.home(name); !isNull(node); node = node.next) {
    if (node.holds(name)) return node.value;
    burn(1);
  }
  return addKey(thread, table, key);
}

/** For a key that the table lacks. It does the common cases: names among names, and one more element of a list. */
export function addKey(thread: Thread, table: Table, key: Value): Value {
  if (key.type === Type.String) {
    prepareKey(key.string);
    let node = place(table, key.string);
    if (isNull(node) && table.freeEnd === table.nodes && growNodes(thread, table))
      node = place(table, key.string);
    if (!isNull(node)) {
      SHARED.noteStore(table, key);
      return node.value;
    }
  } else if (
    key.type === Type.Number &&
    key.number === <f64>(table.arraySize + 1) &&
    growArray(thread, table)
  ) {
    return table.element(key.number);
  }
  return newkey(thread, table, key);
}

/** Null if no node is free, or a key of another type is in the way. */
function place(table: Table, name: LuaString): Node {
  const home = table.home(name);
  let node = home;
  if (home.valueType !== Type.Nil || home === NO_NODES) {
    if (home.keyType !== Type.String) return changetype<Node>(0);
    const spare = takeFreeNode(table);
    if (isNull(spare)) return spare;
    let before = table.home(home.key.string);
    if (before === home) {
      spare.next = home.next;
      home.next = spare;
      node = spare;
    } else {
      // The occupant belongs to another chain, and makes way.
      for (; before.next !== home; before = before.next) burn(1);
      before.next = spare;
      spare.value.copy(home.value);
      spare.key.copy(home.key);
      spare.next = home.next;
      home.next = changetype<Node>(0);
      home.valueType = Type.Nil;
    }
  }
  node.key.setString(name);
  return node;
}

function takeFreeNode(table: Table): Node {
  const first = table.nodes;
  for (let node = table.freeEnd; addressOf(node) > addressOf(first); ) {
    node = node.plus(-1);
    if (node.keyType === Type.Nil) {
      table.freeEnd = node;
      return node;
    }
  }
  table.freeEnd = first;
  return changetype<Node>(0);
}

/** Makes room for one more name, if the table holds only names and has no node free. */
function growNodes(thread: Thread, table: Table): bool {
  const old = table.nodes;
  const oldCount = table.nodeCount;
  if (table.arraySize > 0 || oldCount > MAX_SIZE) return false;
  burn(oldCount);
  let count: u32 = 1;
  for (let node = old; node !== old.plus(oldCount); node = node.plus(1)) {
    if (node.valueType === Type.Nil) continue;
    if (node.keyType !== Type.String) return false;
    count++;
  }
  giveNodes(thread, table, logOf(count));
  if (old === NO_NODES) return true;
  for (let node = old.plus(oldCount); node !== old; ) {
    node = node.plus(-1);
    if (node.valueType !== Type.Nil) place(table, node.key.string).value.copy(node.value);
  }
  HEAP.release(addressOf(old), oldCount * NODE_SIZE);
  return true;
}

/** Makes room for one more element, if the table is a list without holes and nothing else. */
function growArray(thread: Thread, table: Table): bool {
  const oldSize = table.arraySize;
  if (table.nodes !== NO_NODES || oldSize > MAX_SIZE) return false;
  burn(oldSize);
  const old = table.array;
  for (let i: u32 = 0; i < oldSize; i++) if (old.plus(i).type === Type.Nil) return false;
  const size: u32 = 1 << logOf(oldSize + 1);
  const array = changetype<Value>(
    reallocate(thread, addressOf(old), oldSize * VALUE_SIZE, size * VALUE_SIZE),
  );
  array.plus(oldSize).clearUpTo(array.plus(size));
  table.array = array;
  table.arraySize = size;
  return true;
}
