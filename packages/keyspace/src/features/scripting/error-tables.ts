import { type Lua, LuaType, Name } from '@russet/lua';
import { upToZeroByte } from '../../arguments';

/** Marks the error of a command, which is in the statistics already. */
const COUNTED = new Name('ignore_error_stats_update');

export const ERR = new Name('err');
export const OK = new Name('ok');
export const OK_TEXT = new Name('OK');

export interface ScriptError {
  message: string;
  isCounted: boolean;
}

/** Pushes `{err = message}`, as one result. */
export function pushError(lua: Lua, message: string, isCounted = false): number {
  lua.pushTable();
  lua.pushText(message);
  lua.setField(ERR);
  if (isCounted) {
    lua.pushBoolean(true);
    lua.setField(COUNTED);
  }
  return 1;
}

export function raiseError(lua: Lua, cause: string): never {
  pushError(lua, `ERR ${cause}`);
  return lua.raise();
}

/** Redis reads these texts as C strings. */
export function textUpToZero(lua: Lua, index: number): string {
  return upToZeroByte(lua.text(index));
}

/** Reads the top value as an error. It may be anything that a script can raise. */
export function readError(lua: Lua): ScriptError {
  if (lua.type(-1) !== LuaType.table) return { message: `ERR ${describe(lua)}`, isCounted: false };
  lua.pushField(-1, ERR);
  const message = lua.isText(-1) ? textUpToZero(lua, -1) : 'ERR unknown error';
  const isCounted = lua.pushField(-2, COUNTED) === LuaType.boolean && lua.isTruthy(-1);
  lua.pop(2);
  return { message, isCounted };
}

function describe(lua: Lua): string {
  if (lua.isText(-1)) return textUpToZero(lua, -1);
  return lua.type(-1) === LuaType.boolean ? String(lua.isTruthy(-1)) : lua.typeName(-1);
}

export function trimLineEnds(text: string): string {
  return text.replace(/^[\r\n]+|(?<![\r\n])[\r\n]+$/g, '');
}
