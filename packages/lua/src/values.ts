import { Slice } from '@russet/bytes';
import type { Pointer } from './vm/api';
import type { Instance } from './vm/instance';
import {
  LuaType,
  NODE_KEY,
  NODE_NEXT,
  NODE_SIZE,
  STRING_BYTES,
  STRING_HASH,
  STRING_LENGTH,
  STRING_TAG,
  TABLE_ARRAY,
  TABLE_ARRAY_SIZE,
  TABLE_LOG_NODES,
  TABLE_METATABLE,
  TABLE_NODES,
  VALUE_SIZE,
  VALUE_TYPE,
} from './vm/layout';

/** The address of a value on a stack or in a table. It lasts until the collector next runs or that place changes. */
export type Value = Pointer;

/** The VM's first bytes are zeros, which read as nil. */
export const NIL: Value = 0;

const TYPE_NAMES = [
  'nil',
  'boolean',
  'userdata',
  'number',
  'string',
  'table',
  'function',
  'userdata',
  'thread',
];

/** Reads Lua's values where they lie, with no stack. Tables are read raw, and are given by their `payload`. */
export class Values {
  private readonly slice = new Slice();
  /** Stands for a key that is only a position in an array. */
  private readonly position: Value;

  constructor(private readonly vm: Instance) {
    this.position = vm.api.malloc(VALUE_SIZE);
    vm.words[(this.position + VALUE_TYPE) >> 2] = LuaType.number;
  }

  type(value: Value): number {
    return this.vm.words[(value + VALUE_TYPE) >> 2];
  }

  typeName(value: Value): string {
    return TYPE_NAMES[this.type(value)];
  }

  /** The address of a string, table or function, or the word in a boolean or light userdata. */
  payload(value: Value): Pointer {
    return this.vm.words[value >> 2];
  }

  isTruthy(value: Value): boolean {
    const type = this.type(value);
    return type === LuaType.boolean ? this.payload(value) !== 0 : type > LuaType.nil;
  }

  /** Of a number. */
  number(value: Value): number {
    return this.vm.doubles[value >> 3];
  }

  /** Of a string. Without `into`, the slice lasts until the next call. */
  bytes(value: Value, into = this.slice): Slice {
    const { words, bytes } = this.vm;
    const string = words[value >> 2];
    const start = string + STRING_BYTES;
    return into.point(bytes, start, start + words[(string + STRING_LENGTH) >> 2]);
  }

  /** Each string has a byte, 0 at first, in which the host may note what it means. */
  tag(string: Value): number {
    return this.vm.bytes[this.payload(string) + STRING_TAG];
  }

  setTag(string: Value, tag: number): void {
    this.vm.bytes[this.payload(string) + STRING_TAG] = tag;
  }

  /** 0 if it has none. */
  metatable(table: Pointer): Pointer {
    return this.vm.words[(table + TABLE_METATABLE) >> 2];
  }

  /** `table[key]`, by the address of a string. */
  field(table: Pointer, key: Pointer): Value {
    const { bytes, words } = this.vm;
    const bucket = words[(key + STRING_HASH) >> 2] & ((1 << bytes[table + TABLE_LOG_NODES]) - 1);
    let node = words[(table + TABLE_NODES) >> 2] + bucket * NODE_SIZE;
    for (; node !== NIL; node = words[(node + NODE_NEXT) >> 2]) {
      const at = node + NODE_KEY;
      if (words[at >> 2] === key && words[(at + VALUE_TYPE) >> 2] === LuaType.string) break;
    }
    return node;
  }

  /** A quick test: if false, the table has nothing outside its array part. */
  hasNodes(table: Pointer): boolean {
    const { bytes, words } = this.vm;
    return (
      bytes[table + TABLE_LOG_NODES] > 0 ||
      this.type(words[(table + TABLE_NODES) >> 2] + NODE_KEY) !== LuaType.nil
    );
  }

  /** `table[position]`, for a position from 1. */
  element(table: Pointer, position: number): Value {
    const { words } = this.vm;
    if (position <= words[(table + TABLE_ARRAY_SIZE) >> 2])
      return words[(table + TABLE_ARRAY) >> 2] + (position - 1) * VALUE_SIZE;
    return this.hasNodes(table) ? this.vm.api.luaH_get(table, this.positionKey(position)) : NIL;
  }

  /** The value of a table's first entry in the order of `pairs`, or `NIL`. It charges for the whole walk. */
  firstEntry(table: Pointer): Value {
    const { words } = this.vm;
    const array = words[(table + TABLE_ARRAY) >> 2];
    const arrayEnd = this.arrayEnd(table);
    this.vm.charge(arrayEnd - array + (NODE_SIZE << this.vm.bytes[table + TABLE_LOG_NODES]));
    return this.elementFrom(table, array, arrayEnd);
  }

  nextEntry(table: Pointer, entry: Value): Value {
    if (this.isElement(table, entry))
      return this.elementFrom(table, entry + VALUE_SIZE, this.arrayEnd(table));
    return this.nodeFrom(table, entry + NODE_SIZE);
  }

  /** It lasts until the next call of this or of `element`. */
  keyOf(table: Pointer, entry: Value): Value {
    if (!this.isElement(table, entry)) return entry + NODE_KEY;
    return this.positionKey((entry - this.vm.words[(table + TABLE_ARRAY) >> 2]) / VALUE_SIZE + 1);
  }

  /** The entry's key if that is a whole number from 1, or else 0. */
  positionOf(table: Pointer, entry: Value): number {
    const key = this.keyOf(table, entry);
    const number = this.type(key) === LuaType.number ? this.number(key) : 0;
    return number > 0 && Number.isInteger(number) ? number : 0;
  }

  private positionKey(position: number): Value {
    this.vm.doubles[this.position >> 3] = position;
    return this.position;
  }

  private arrayEnd(table: Pointer): Value {
    const { words } = this.vm;
    return words[(table + TABLE_ARRAY) >> 2] + words[(table + TABLE_ARRAY_SIZE) >> 2] * VALUE_SIZE;
  }

  private isElement(table: Pointer, entry: Value): boolean {
    return entry >= this.vm.words[(table + TABLE_ARRAY) >> 2] && entry < this.arrayEnd(table);
  }

  private elementFrom(table: Pointer, first: Value, end: Value): Value {
    for (let at = first; at < end; at += VALUE_SIZE) if (this.type(at) !== LuaType.nil) return at;
    return this.nodeFrom(table, this.vm.words[(table + TABLE_NODES) >> 2]);
  }

  private nodeFrom(table: Pointer, first: Value): Value {
    const { bytes, words } = this.vm;
    const end = words[(table + TABLE_NODES) >> 2] + (NODE_SIZE << bytes[table + TABLE_LOG_NODES]);
    for (let at = first; at < end; at += NODE_SIZE) if (this.type(at) !== LuaType.nil) return at;
    return NIL;
  }
}
