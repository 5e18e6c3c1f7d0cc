import type { Slice } from '@russet/bytes';
import type { Name } from './name';
import { type Value, Values } from './values';
import type { LuaApi, Pointer } from './vm/api';
import { type Instance, OUT_OF_MEMORY } from './vm/instance';
import {
  FRAME_TOP,
  FROZEN_BIT,
  GLOBALS,
  LuaType,
  OBJECT_MARKED,
  REGISTRY,
  STRING_BYTES,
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
  readonly values: Values;
  private readonly constants = new Map<string, Pointer>();
  private readonly constantsById: Pointer[] = [];

  constructor(readonly vm: Instance) {
    this.api = vm.api;
    this.thread = vm.api.luaL_newstate();
    this.values = new Values(vm);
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
    return index > this.size ? LuaType.none : this.values.type(this.at(index));
  }

  typeName(index: number): string {
    return index > this.size ? 'no value' : this.values.typeName(this.at(index));
  }

  /** Whether the value is a string, or a number, which Lua converts to one. */
  isText(index: number): boolean {
    const type = this.type(index);
    return type === LuaType.string || type === LuaType.number;
  }

  isTruthy(index: number): boolean {
    return index <= this.size && this.values.isTruthy(this.at(index));
  }

  /** Whether the value is a number, or a string that spells one. */
  isNumeric(index: number): boolean {
    return this.api.lua_isnumber(this.thread, index) !== 0;
  }

  /** 0 unless the value is numeric. */
  number(index: number): number {
    if (this.type(index) !== LuaType.number) return this.api.lua_tonumber(this.thread, index);
    return this.values.number(this.at(index));
  }

  /** The bytes of a string or number, in the VM's memory. The slice lasts until the stack is next used. */
  bytes(index: number): Slice {
    if (this.type(index) === LuaType.number) this.api.lua_tolstring(this.thread, index, 0);
    return this.values.bytes(this.at(index));
  }

  text(index: number): string {
    const bytes = this.bytes(index);
    this.vm.charge(bytes.length);
    return bytes.latin1();
  }

  /** The address of a string, table or function, or the word in a boolean or light userdata. */
  payload(index: number): Pointer {
    return this.values.payload(this.at(index));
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
    this.pushValue(this.at(index));
  }

  /** Returns its type. */
  pushValue(value: Value): number {
    this.copyValue(value, this.pushWord(LuaType.nil, 0));
    return this.values.type(value);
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
    this.pushString(this.scratch.hold(bytes, start, end), end - start);
  }

  pushText(latin1: string): void {
    this.scratch.clear().text(latin1);
    this.pushScratch();
  }

  pushName(name: Name | string): void {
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
  pushField(index: number, name: Name | string): number {
    const key = this.intern(name);
    return this.pushValue(this.values.field(this.payload(index), key));
  }

  /** Pushes `table[position]` and returns its type. */
  pushElement(index: number, position: number): number {
    return this.pushValue(this.values.element(this.payload(index), position));
  }

  /** Pops a value into the table below it, at `position`. */
  setElement(position: number): void {
    this.api.setElement(this.thread, position);
  }

  /** `pushBytes` and `setElement` in one step. */
  setBytesElement(position: number, bytes: Uint8Array, start: number, end: number): void {
    const at = this.scratch.hold(bytes, start, end);
    this.api.setStringElement(this.thread, position, at, end - start);
  }

  /** Pops a value and its key into the table below them. */
  setEntry(): void {
    this.api.setEntry(this.thread);
  }

  /** Pops a value into the table below it, under a constant name. */
  setField(name: Name | string): void {
    this.api.setField(this.thread, this.intern(name));
  }

  /** Pops a value into a global, even once scripts no longer can. */
  setGlobal(name: Name | string): void {
    this.api.setGlobal(this.thread, this.intern(name));
  }

  /** Pops a value into the place of another. */
  replace(index: number): void {
    this.copyValue(this.at(-1), this.at(index));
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

  /** Raises the top value as a Lua error. */
  raise(): never {
    return this.api.lua_error(this.thread);
  }

  raiseText(latin1: string): never {
    this.pushText(latin1);
    return this.raise();
  }

  /** The address of a constant of the host's, which is made once and never collected. */
  intern(name: Name | string): Pointer {
    if (typeof name === 'string') return this.constants.get(name) ?? this.addConstant(name);
    this.constantsById[name.id] ??= this.intern(name.text);
    return this.constantsById[name.id];
  }

  /** Where the value is, for `values` to read. */
  at(index: number): Value {
    const { words } = this.vm;
    if (index > 0) return words[(this.thread + THREAD_BASE) >> 2] + (index - 1) * VALUE_SIZE;
    if (index === GLOBALS) return this.thread + THREAD_GLOBALS;
    return words[(this.thread + THREAD_TOP) >> 2] + index * VALUE_SIZE;
  }

  private addConstant(text: string): Pointer {
    // After whatever the caller has in the scratch buffer.
    const at = this.scratch.length;
    this.scratch.text(text);
    const string = this.api.internForever(this.thread, this.scratch.start + at, text.length);
    this.scratch.length = at;
    this.constants.set(text, string);
    return string;
  }

  private pushWord(type: number, word: number): Pointer {
    const { words } = this.vm;
    const at = words[(this.thread + THREAD_TOP) >> 2];
    words[(this.thread + THREAD_TOP) >> 2] = at + VALUE_SIZE;
    words[at >> 2] = word;
    words[(at + VALUE_TYPE) >> 2] = type;
    return at;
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
