import { type Lua, LuaType } from '@russet/lua';
import { raiseError } from './error-tables';
import { SCRIPT_FLAG_NAMES } from './shebang';

export interface Declaration {
  name: string;
  description: string | undefined;
  flags: number;
}

/** Reads the arguments of `redis.register_function`, and pushes the callback. */
export function readDeclaration(lua: Lua): Declaration {
  if (lua.size === 1) return readNamed(lua);
  if (lua.size !== 2) raiseError(lua, 'wrong number of arguments to redis.register_function');
  if (!lua.isText(1)) raiseError(lua, 'first argument to redis.register_function must be a string');
  if (lua.type(2) !== LuaType.function)
    raiseError(lua, 'second argument to redis.register_function must be a function');
  return { name: lua.text(1), description: undefined, flags: 0 };
}

function readNamed(lua: Lua): Declaration {
  if (lua.type(1) !== LuaType.table) {
    raiseError(
      lua,
      'calling redis.register_function with a single argument is only applicable to Lua table (representing named arguments).',
    );
  }
  let name: string | undefined;
  let description: string | undefined;
  let flags = 0;
  const callback = 2;
  lua.pushNil();
  lua.pushCopy(1);
  for (lua.pushNil(); lua.next(); lua.pop()) {
    if (!lua.isText(-2))
      raiseError(lua, 'named argument key given to redis.register_function is not a string');
    const key = lua.text(-2).toLowerCase();
    if (key === 'function_name') name = readText(lua, key);
    else if (key === 'description') description = readText(lua, key);
    else if (key === 'flags') flags = readFlags(lua);
    else if (key !== 'callback') raiseError(lua, 'unknown argument given to redis.register_function');
    else if (lua.type(-1) !== LuaType.function) {
      raiseError(lua, 'callback argument given to redis.register_function must be a function');
    } else {
      lua.pushCopy(-1);
      lua.replace(callback);
    }
  }
  lua.pop();
  if (name === undefined) raiseError(lua, 'redis.register_function must get a function name argument');
  if (lua.type(callback) === LuaType.nil)
    raiseError(lua, 'redis.register_function must get a callback argument');
  return { name, description, flags };
}

function readText(lua: Lua, key: string): string {
  if (!lua.isText(-1)) raiseError(lua, `${key} argument given to redis.register_function must be a string`);
  return lua.text(-1);
}

function readFlags(lua: Lua): number {
  if (lua.type(-1) !== LuaType.table) {
    raiseError(lua, 'flags argument to redis.register_function must be a table representing function flags');
  }
  let flags = 0;
  for (let position = 1; lua.pushElement(-1, position) !== LuaType.nil; position++, lua.pop()) {
    const bit = lua.isText(-1) ? SCRIPT_FLAG_NAMES.indexOf(lua.text(-1).toLowerCase()) : -1;
    if (bit < 0) raiseError(lua, 'unknown flag given');
    flags |= 1 << bit;
  }
  lua.pop();
  return flags;
}
