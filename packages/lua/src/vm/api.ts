/** An address in the VM's memory. */
export type Pointer = number;

export type CFunction = (first: number, second?: number) => number;

/** The functions of Lua's C API and of the C runtime that are used here. See the Lua 5.1 manual. */
export interface LuaApi {
  readonly memory: WebAssembly.Memory;
  readonly __indirect_function_table: WebAssembly.Table;
  readonly hook: CFunction;

  // From assembly/.
  readonly callHost: CFunction;
  readonly baseToNumber: CFunction;
  readonly baseToString: CFunction;
  readonly baseUnpack: CFunction;
  readonly stringFormat: CFunction;
  startRun(main: Pointer, L: Pointer, argumentCount: number): number;
  failRun(L: Pointer): number;
  internForever(L: Pointer, bytes: Pointer, length: number): Pointer;
  setElement(L: Pointer, position: number): void;
  setStringElement(L: Pointer, position: number, bytes: Pointer, length: number): void;
  setEntry(L: Pointer): void;
  setField(L: Pointer, name: Pointer): void;
  setGlobal(L: Pointer, name: Pointer): void;
  /** As `realloc`. */
  resize(block: Pointer, size: number): Pointer;
  /** As Lua writes it, in up to 32 bytes. Returns the address after. */
  writeNumber(at: Pointer, value: number): Pointer;

  __wasm_call_ctors(): void;
  malloc(size: number): Pointer;
  stackSave(): Pointer;
  stackRestore(top: Pointer): void;

  lua_atpanic(L: Pointer, panic: Pointer): Pointer;
  lua_call(L: Pointer, argumentCount: number, resultCount: number): void;
  lua_checkstack(L: Pointer, extra: number): number;
  lua_concat(L: Pointer, count: number): void;
  lua_createtable(L: Pointer, arraySize: number, hashSize: number): void;
  lua_error(L: Pointer): never;
  lua_gc(L: Pointer, what: number, data: number): number;
  lua_getinfo(L: Pointer, what: Pointer, record: Pointer): number;
  lua_getmetatable(L: Pointer, index: number): number;
  lua_getstack(L: Pointer, level: number, record: Pointer): number;
  lua_insert(L: Pointer, index: number): void;
  lua_isnumber(L: Pointer, index: number): number;
  lua_newthread(L: Pointer): Pointer;
  lua_next(L: Pointer, index: number): number;
  lua_objlen(L: Pointer, index: number): number;
  lua_pcall(L: Pointer, argumentCount: number, resultCount: number, handler: number): number;
  lua_pushcclosure(L: Pointer, code: Pointer, upvalueCount: number): void;
  lua_pushlstring(L: Pointer, bytes: Pointer, length: number): void;
  lua_rawgeti(L: Pointer, index: number, key: number): void;
  lua_replace(L: Pointer, index: number): void;
  lua_resume(L: Pointer, argumentCount: number): number;
  lua_sethook(L: Pointer, hook: Pointer, mask: number, count: number): number;
  lua_setmetatable(L: Pointer, index: number): number;
  lua_tocfunction(L: Pointer, index: number): Pointer;
  lua_tolstring(L: Pointer, index: number, length: Pointer): Pointer;
  lua_tonumber(L: Pointer, index: number): number;
  lua_xmove(from: Pointer, to: Pointer, count: number): void;
  lua_yield(L: Pointer, resultCount: number): number;

  luaH_get(table: Pointer, key: Pointer): Pointer;
  luaH_getn(table: Pointer): number;
  luaL_argerror(L: Pointer, argument: number, message: Pointer): never;
  luaL_checkany(L: Pointer, argument: number): void;
  luaL_checklstring(L: Pointer, argument: number, length: Pointer): Pointer;
  luaL_checknumber(L: Pointer, argument: number): number;
  luaL_loadbuffer(L: Pointer, source: Pointer, length: number, name: Pointer): number;
  luaL_newstate(): Pointer;
  luaL_ref(L: Pointer, index: number): number;
  luaL_unref(L: Pointer, index: number, reference: number): void;
  luaL_where(L: Pointer, level: number): void;

  luaopen_base(L: Pointer): number;
  luaopen_math(L: Pointer): number;
  luaopen_string(L: Pointer): number;
  luaopen_table(L: Pointer): number;
}
