import { Slice } from '@russet/bytes';
import type { LuaApi, Pointer } from './vm/api';
import { type Instance, OUT_OF_MEMORY } from './vm/instance';
import {
  BLACK_BIT,
  FRAME_TOP,
  FROZEN_BIT,
  GLOBALS,
  LuaType,
  NODE_KEY,
  NODE_NEXT,
  NODE_SIZE,
  OBJECT_MARKED,
  REGISTRY,
  STRING_BYTES,
  STRING_HASH,
  STRING_LENGTH,
  TABLE_ARRAY,
  TABLE_ARRAY_SIZE,
  TABLE_LOG_NODES,
  TABLE_NODES,
  THREAD_BASE,
  THREAD_FRAME,
  THREAD_GLOBALS,
  THREAD_TOP,
  VALUE_SIZE,
  VALUE_TYPE,
} from './vm/layout';
import { Scratch } from './vm/scratch';

/** Keeps a Lua value alive for the host until it is released. */
export type Reference = number;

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

/**
 * The stack through which values pass between Lua and the host. As in Lua's C API, index 1 is a
 * function's first argument and -1 is the top. Text is Latin-1, a character per byte. Tables are
 * accessed raw, so nothing here runs Lua code.
 */
export class LuaStack {
  /** The thread whose stack this is, at the moment. */
  thread: Pointer;
  readonly api: LuaApi;
  readonly scratch: Scratch;
  private readonly names = new Map<string, Pointer>();
  private readonly slice = new Slice();

  constructor(readonly vm: Instance) {
    this.api = vm.api;
    this.thread = vm.api.luaL_newstate();
    this.scratch = new Scratch(vm, () => this.raiseText(OUT_OF_MEMORY));
  }

  get size(): number {
    const { words } = this.vm;
    return (words[(this.thread + THREAD_TOP) >> 2] - words[(this.thread + THREAD_BASE) >> 2]) >> 4;
  }

  pop(count = 1): void {
    this.vm.words[(this.thread + THREAD_TOP) >> 2] -= count * VALUE_SIZE;
  }

  /** Makes room for more values, unless the stack is at its limit. A host function starts with room for 20. */
  reserve(count: number): boolean {
    const { words } = this.vm;
    const limit = words[(words[(this.thread + THREAD_FRAME) >> 2] + FRAME_TOP) >> 2];
    if (words[(this.thread + THREAD_TOP) >> 2] + count * VALUE_SIZE <= limit) return true;
    return this.api.lua_checkstack(this.thread, count) !== 0;
  }

  type(index: number): number {
    return index > this.size ? LuaType.none : this.vm.words[(this.address(index) + VALUE_TYPE) >> 2];
  }

  typeName(index: number): string {
    return TYPE_NAMES[this.type(index)] ?? 'no value';
  }

  /** Whether the value is a string, or a number, which Lua converts to one. */
  isText(index: number): boolean {
    const type = this.type(index);
    return type === LuaType.string || type === LuaType.number;
  }

  isTruthy(index: number): boolean {
    const type = this.type(index);
    return type === LuaType.boolean ? this.payload(index) !== 0 : type > LuaType.nil;
  }

  /** Whether the value is a number, or a string that spells one. */
  isNumeric(index: number): boolean {
    return this.api.lua_isnumber(this.thread, index) !== 0;
  }

  /** 0 unless the value is numeric. */
  number(index: number): number {
    if (this.type(index) !== LuaType.number) return this.api.lua_tonumber(this.thread, index);
    return this.vm.doubles[this.address(index) >> 3];
  }

  /** The bytes of a string or number, in the VM's memory. The slice lasts until the stack is next used. */
  bytes(index: number): Slice {
    if (this.type(index) === LuaType.number) this.api.lua_tolstring(this.thread, index, 0);
    const string = this.payload(index);
    const start = string + STRING_BYTES;
    return this.slice.point(this.vm.bytes, start, start + this.vm.words[(string + STRING_LENGTH) >> 2]);
  }

  /** Points `into` at argument `index` and returns true if that is a string. It is `type` and `bytes` in one step. */
  readString(index: number, into: Slice): boolean {
    const { words, bytes } = this.vm;
    const value = (words[(this.thread + THREAD_BASE) >> 2] + (index - 1) * VALUE_SIZE) >> 2;
    if (words[value + (VALUE_TYPE >> 2)] !== LuaType.string) return false;
    const start = words[value] + STRING_BYTES;
    into.point(bytes, start, start + words[(words[value] + STRING_LENGTH) >> 2]);
    return true;
  }

  text(index: number): string {
    const bytes = this.bytes(index);
    this.vm.charge(bytes.length);
    return bytes.latin1();
  }

  /** The address of a string, table or function, or the word in a boolean or light userdata. */
  payload(index: number): Pointer {
    return this.vm.words[this.address(index) >> 2];
  }

  pushNil(): void {
    this.pushWord(LuaType.nil, 0);
  }

  pushBoolean(value: boolean): void {
    this.pushWord(LuaType.boolean, value ? 1 : 0);
  }

  /** The null pointer, which scripts know as `cjson.null`. */
  pushNull(): void {
    this.pushWord(LuaType.lightUserdata, 0);
  }

  pushNumber(value: number): void {
    this.vm.doubles[this.pushWord(LuaType.number, 0) >> 3] = value;
  }

  pushCopy(index: number): void {
    this.pushValueAt(this.address(index));
  }

  /** Pushes a string whose bytes are in the VM's memory already. */
  pushString(start: Pointer, length: number): void {
    this.api.lua_pushlstring(this.thread, start, length);
  }

  pushScratch(): void {
    this.pushString(this.scratch.start, this.scratch.length);
  }

  /** Pushes a string whose bytes are outside the VM. */
  pushBytes({ bytes, start, end }: Slice): void {
    this.scratch.clear().import(bytes, start, end);
    this.pushScratch();
  }

  pushText(latin1: string): void {
    this.scratch.clear().text(latin1);
    this.pushScratch();
  }

  /** Pushes a constant of the host's, which is made once and never collected. */
  pushName(name: string): void {
    this.pushWord(LuaType.string, this.intern(name));
  }

  /** A constant as a C string. */
  cString(name: string): Pointer {
    return this.intern(name) + STRING_BYTES;
  }

  pushTable(arraySize = 0, hashSize = 0): void {
    this.api.lua_createtable(this.thread, arraySize, hashSize);
  }

  /** Pushes `table[name]` and returns its type. */
  pushField(index: number, name: string): number {
    const key = this.intern(name);
    const { bytes, words } = this.vm;
    const table = this.payload(index);
    const bucket = words[(key + STRING_HASH) >> 2] & ((1 << bytes[table + TABLE_LOG_NODES]) - 1);
    let node = words[(table + TABLE_NODES) >> 2] + bucket * NODE_SIZE;
    for (; node !== 0; node = words[(node + NODE_NEXT) >> 2]) {
      const at = node + NODE_KEY;
      if (words[at >> 2] === key && words[(at + VALUE_TYPE) >> 2] === LuaType.string) break;
    }
    if (node === 0) this.pushNil();
    else this.pushValueAt(node);
    return this.type(-1);
  }

  /** A quick test: if false, the table has nothing outside its array part. */
  hasNamedFields(index: number): boolean {
    const { bytes, words } = this.vm;
    const table = this.payload(index);
    const firstKeyType = words[(words[(table + TABLE_NODES) >> 2] + NODE_KEY + VALUE_TYPE) >> 2];
    return bytes[table + TABLE_LOG_NODES] > 0 || firstKeyType !== LuaType.nil;
  }

  /** Pushes `table[position]` and returns its type. */
  pushElement(index: number, position: number): number {
    const element = this.elementAddress(this.payload(index), position);
    if (element === 0) this.api.lua_rawgeti(this.thread, index, position);
    else this.pushValueAt(element);
    return this.type(-1);
  }

  /** Pops a value into the table below it, at `position`. */
  setElement(position: number): void {
    const table = this.payload(-2);
    const isPlain = (this.vm.bytes[table + OBJECT_MARKED] & (BLACK_BIT | FROZEN_BIT)) === 0;
    const element = isPlain ? this.elementAddress(table, position) : 0;
    if (element === 0) {
      this.api.lua_rawseti(this.thread, -2, position);
    } else {
      this.copyValue(this.address(-1), element);
      this.pop();
    }
  }

  /** Pops a value and its key into the table below them. */
  setEntry(): void {
    this.api.lua_rawset(this.thread, -3);
  }

  /** Pops a value into the table below it, under a constant name. */
  setField(name: string): void {
    this.pushCopy(-1);
    this.pushName(name);
    this.replace(-3);
    this.setEntry();
  }

  /** Pops a value into the place of another. */
  replace(index: number): void {
    this.copyValue(this.address(-1), this.address(index));
    this.pop();
  }

  /** With a table and a key on top, nil at first, replaces the key with the next key and its value. */
  next(): boolean {
    return this.api.lua_next(this.thread, -2) !== 0;
  }

  /** What `#` gives. */
  length(index: number): number {
    return this.api.lua_objlen(this.thread, index);
  }

  /** Pushes nothing if there is none. */
  pushMetatable(index: number): boolean {
    return this.api.lua_getmetatable(this.thread, index) !== 0;
  }

  /** Pops a table and makes it the metatable of the one below. */
  setMetatable(): void {
    this.api.lua_setmetatable(this.thread, -2);
  }

  isFrozen(index: number): boolean {
    return (this.vm.bytes[this.payload(index) + OBJECT_MARKED] & FROZEN_BIT) !== 0;
  }

  /** Any write to a frozen table is an error. */
  setFrozen(index: number, frozen: boolean): void {
    const at = this.payload(index) + OBJECT_MARKED;
    this.vm.bytes[at] = frozen ? this.vm.bytes[at] | FROZEN_BIT : this.vm.bytes[at] & ~FROZEN_BIT;
  }

  /** Pops a value and keeps it. */
  retain(): Reference {
    return this.api.luaL_ref(this.thread, REGISTRY);
  }

  pushRetained(reference: Reference): void {
    this.api.lua_rawgeti(this.thread, REGISTRY, reference);
  }

  release(reference: Reference): void {
    this.api.luaL_unref(this.thread, REGISTRY, reference);
  }

  /** Moves the top values here from another thread's stack. */
  takeFrom(other: Pointer, count: number): void {
    const top = (other + THREAD_TOP) >> 2;
    this.vm.words[top] -= count * VALUE_SIZE;
    for (let i = 0; i < count; i++) this.pushValueAt(this.vm.words[top] + i * VALUE_SIZE);
  }

  /** Raises the top value as a Lua error. */
  raise(): never {
    return this.api.lua_error(this.thread);
  }

  raiseText(latin1: string): never {
    this.pushText(latin1);
    return this.raise();
  }

  private intern(name: string): Pointer {
    let string = this.names.get(name);
    if (string === undefined) {
      // After whatever the caller has in the scratch buffer.
      const at = this.scratch.length;
      this.scratch.text(name);
      this.pushString(this.scratch.start + at, name.length);
      this.scratch.length = at;
      string = this.payload(-1);
      this.retain();
      this.names.set(name, string);
    }
    return string;
  }

  private address(index: number): Pointer {
    const { words } = this.vm;
    if (index > 0) return words[(this.thread + THREAD_BASE) >> 2] + (index - 1) * VALUE_SIZE;
    if (index === GLOBALS) return this.thread + THREAD_GLOBALS;
    return words[(this.thread + THREAD_TOP) >> 2] + index * VALUE_SIZE;
  }

  /** 0 if the position is outside the table's array part. */
  private elementAddress(table: Pointer, position: number): Pointer {
    const { words } = this.vm;
    if (position < 1 || position > words[(table + TABLE_ARRAY_SIZE) >> 2]) return 0;
    return words[(table + TABLE_ARRAY) >> 2] + (position - 1) * VALUE_SIZE;
  }

  private pushWord(type: number, word: number): Pointer {
    const { words } = this.vm;
    const at = words[(this.thread + THREAD_TOP) >> 2];
    words[(this.thread + THREAD_TOP) >> 2] = at + VALUE_SIZE;
    words[at >> 2] = word;
    words[(at + VALUE_TYPE) >> 2] = type;
    return at;
  }

  protected pushValueAt(source: Pointer): void {
    this.copyValue(source, this.pushWord(LuaType.nil, 0));
  }

  private copyValue(source: Pointer, target: Pointer): void {
    const { words } = this.vm;
    const from = source >> 2;
    const to = target >> 2;
    words[to] = words[from];
    words[to + 1] = words[from + 1];
    words[to + 2] = words[from + 2];
  }
}
