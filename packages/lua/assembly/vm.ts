// The VM's own functions, by their names in C. These are the originals, also where index.ts replaces one.

import { Table, Thread, Value } from './objects';

export declare function malloc(size: usize): usize;
export declare function realloc(block: usize, size: usize): usize;
export declare function free(block: usize): void;
export declare function sprintf(target: usize, format: usize, values: usize): void;
export declare function stackSave(): usize;
export declare function stackRestore(top: usize): void;

export declare function lua_checkstack(thread: Thread, extra: i32): bool;
export declare function luaL_checkinteger(thread: Thread, argument: i32): i32;
export declare function luaL_checklstring(thread: Thread, argument: i32, length: usize): usize;
export declare function luaL_checknumber(thread: Thread, argument: i32): f64;
export declare function luaL_checktype(thread: Thread, argument: i32, type: i32): void;

export declare function luaB_type(thread: Thread): i32;
export declare function luaC_step(thread: Thread): void;
export declare function luaD_precall(thread: Thread, callee: Value, wantedResults: i32): i32;
export declare function luaD_throw(thread: Thread, status: i32): void;
export declare function luaF_close(thread: Thread, level: Value): void;
export declare function luaH_getn(table: Table): i32;
export declare function luaH_new(thread: Thread, arraySize: u32, nodeCount: u32): Table;
export declare function luaH_set(thread: Thread, table: Table, key: Value): Value;
export declare function luaO_str2d(text: usize, result: usize): bool;
export declare function newkey(thread: Thread, table: Table, key: Value): Value;
export declare function singlestep(thread: Thread): i32;
export declare function sweeplist(thread: Thread, link: usize, count: i32): usize;
export declare function tconcat(thread: Thread): i32;
export declare function tinsert(thread: Thread): i32;

/** Patched to run one instruction. It returns the new depth of Lua calls, which is 0 after the last return or a yield. */
export declare function luaV_execute(thread: Thread, depth: i32): i32;
