import { type HostFunction, type Lua, READ_ONLY_TABLE } from '../lua';
import type { Runner } from '../runner';
import type { CFunction } from '../vm/api';
import { GLOBALS, LuaType } from '../vm/layout';
import { randomFunctions } from './random';
import { repeat, toNumber, widenFormat } from './strings';

/** They reach files, other functions' globals or finalizers, which run where nothing can interrupt them. */
const REMOVED = ['dofile', 'loadfile', 'print', 'getfenv', 'setfenv', 'newproxy'];

/** The most values that a C function's stack holds. */
const MAX_RESULTS = 8000;

/** Opens the parts of Lua's own library that scripts get, changed where the sandbox needs it. */
export function openStandardLibraries(lua: Lua, runner: Runner, now: () => number, seed: number): void {
  const { api } = lua;
  for (const open of [api.luaopen_base, api.luaopen_table, api.luaopen_string, api.luaopen_math]) {
    callAsFunction(lua, open);
  }
  for (const name of REMOVED) {
    lua.pushNil();
    lua.setGlobal(name);
  }
  lua.pushCopy(GLOBALS);
  adaptBase(lua, runner);

  lua.pushField(GLOBALS, 'coroutine');
  hideRunnerThreads(lua, runner);

  lua.pushField(GLOBALS, 'string');
  lua.setMembers({ rep: repeat });
  precede(lua, 'format', widenFormat, api.stringFormat);

  lua.pushField(GLOBALS, 'math');
  lua.setMembers(randomFunctions(seed));

  const startedAt = now();
  lua.pushTable();
  lua.setMembers({
    clock: () => {
      lua.pushNumber((now() - startedAt) / 1000);
      return 1;
    },
  });
  lua.setGlobal('os');
  lua.pop(lua.size);
}

/** The openers expect to be called by Lua, with a frame of their own. */
function callAsFunction(lua: Lua, open: CFunction): void {
  lua.api.lua_pushcclosure(lua.thread, lua.vm.pointerTo(open), 0);
  lua.api.lua_call(lua.thread, 0, 0);
}

/**
 * Puts `first` before a C function of the table on top. If it returns a result count, the call ends there.
 * `shortcut` comes before both.
 */
function precede(
  lua: Lua,
  name: string,
  first: (lua: Lua) => number | undefined,
  shortcut?: CFunction,
): void {
  lua.pushField(-1, name);
  const original = lua.vm.functionAt(lua.api.lua_tocfunction(lua.thread, -1));
  lua.pop();
  const combined: HostFunction = () => first(lua) ?? original(lua.thread);
  lua.pushFunction(combined, 0, shortcut && lua.vm.pointerTo(shortcut));
  lua.setField(name);
}

function adaptBase(lua: Lua, runner: Runner): void {
  lua.setMembers({
    pcall: () => {
      if (lua.size === 0) lua.pushNil();
      return runner.protectedCall(false);
    },
    xpcall: () => {
      lua.api.luaL_checkany(lua.thread, 2);
      lua.pop(lua.size - 2);
      lua.api.lua_insert(lua.thread, 1);
      return runner.protectedCall(true);
    },
  });
  precede(lua, 'tonumber', toNumber, lua.api.baseToNumber);
  // `cjson.null`, as Redis's C library prints a null pointer.
  precede(
    lua,
    'tostring',
    () => {
      if (lua.type(1) !== LuaType.lightUserdata) return undefined;
      lua.pushName('userdata: (nil)');
      return 1;
    },
    lua.api.baseToString,
  );
  precede(lua, 'setmetatable', () => {
    if (lua.type(1) === LuaType.table && lua.isFrozen(1)) lua.raiseText(READ_ONLY_TABLE);
    return undefined;
  });
  // Lua's own check overflows, and then so does its stack.
  precede(
    lua,
    'unpack',
    () => {
      if (lua.size < 2 || lua.type(1) !== LuaType.table) return undefined;
      const count = lua.checkInteger(3, lua.length(1)) - lua.checkInteger(2, 1);
      return count >= MAX_RESULTS ? lua.fail('too many results to unpack') : undefined;
    },
    lua.api.baseUnpack,
  );
}

function hideRunnerThreads(lua: Lua, runner: Runner): void {
  precede(lua, 'yield', () =>
    runner.inHiddenThread ? lua.raiseText('attempt to yield across metamethod/C-call boundary') : undefined,
  );
  precede(lua, 'running', () => {
    if (!runner.inHiddenThread) return undefined;
    lua.pushNil();
    return 1;
  });
}
