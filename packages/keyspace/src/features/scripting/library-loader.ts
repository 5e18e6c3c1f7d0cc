import type { Slice } from '@russet/bytes';
import { GLOBALS, type Lua, LuaAbort, LuaTimeout, type Reference, type Sandbox, seal } from '@russet/lua';
import { failure } from '../../errors';
import type { Core } from '../../runtime/core';
import { raiseError, readError } from './error-tables';
import { Machine } from './machine';
import { basicApi, redisApi } from './redis-api';
import { type Declaration, readDeclaration } from './register-function';
import { BAD_NAME, isValidName } from './shebang';

export interface Registration extends Declaration {
  reference: Reference;
}

/**
 * Runs libraries' top-level code in the VM of functions. Its `_G` is empty, and inherits from one
 * of two tables: the usual globals, or while a library loads, one with little but `register_function`.
 */
export class LibraryLoader {
  readonly machine: Machine;
  private usualGlobals: Reference = 0;
  private loadingGlobals: Reference = 0;
  /** Of the library that is loading, by name in lower case. */
  private registered: Map<string, Registration> | undefined = undefined;

  constructor(private readonly core: Core) {
    this.machine = new Machine(core, (lua) => this.setUp(lua));
  }

  /** Returns the functions that the library registers, by name in lower case. */
  load(source: Slice, timeLimit: number): Map<string, Registration> {
    const sandbox = this.machine.compile(source, '@user_function', 'Error compiling function');
    const registered = new Map<string, Registration>();
    this.registered = registered;
    inheritGlobals(sandbox.lua, this.loadingGlobals);
    const cause = runTopLevel(sandbox, timeLimit);
    this.registered = undefined;
    if (!sandbox.broken) {
      sandbox.lua.pop(sandbox.lua.size);
      inheritGlobals(sandbox.lua, this.usualGlobals);
    }
    if (cause === undefined) return registered;
    for (const { reference } of registered.values()) this.machine.release(this.machine.generation, reference);
    throw failure(`Error registering functions: ${cause}`);
  }

  private setUp(lua: Lua): void {
    lua.pushTable();
    lua.setMembers(redisApi(lua, this.core));
    lua.setGlobal('redis');
    lua.pushCopy(GLOBALS);
    seal(lua);
    this.usualGlobals = lua.retain();

    lua.pushTable();
    lua.pushTable();
    lua.setMembers({ ...basicApi(this.core), register_function: () => this.register(lua) });
    seal(lua);
    lua.setField('redis');
    seal(lua);
    this.loadingGlobals = lua.retain();

    lua.pushTable();

    lua.replace(GLOBALS);
  }

  private register(lua: Lua): number {
    const { registered } = this;
    if (registered === undefined)
      raiseError(lua, 'redis.register_function can only be called on FUNCTION LOAD command');
    const declaration = readDeclaration(lua);
    const key = declaration.name.toLowerCase();
    if (!isValidName(key)) raiseError(lua, BAD_NAME);
    if (registered.has(key)) raiseError(lua, 'Function already exists in the library');
    registered.set(key, { ...declaration, reference: lua.retain() });
    return 0;
  }
}

function inheritGlobals(lua: Lua, globals: Reference): void {
  lua.pushMetatable(GLOBALS);
  lua.setFrozen(-1, false);
  lua.pushRetained(globals);
  lua.setField('__index');
  lua.setFrozen(-1, true);
  lua.pop();
}

/** Returns the error, if there is one. */
function runTopLevel(sandbox: Sandbox, timeLimit: number): string | undefined {
  try {
    const outcome = sandbox.call(0, { mayPause: false, budget: timeLimit, overtime: 0 });
    return outcome === 'returned' ? undefined : readError(sandbox.lua).message;
  } catch (error) {
    if (!(error instanceof LuaAbort)) throw error;
    return `ERR ${error instanceof LuaTimeout ? 'FUNCTION LOAD timeout' : error.message}`;
  }
}
