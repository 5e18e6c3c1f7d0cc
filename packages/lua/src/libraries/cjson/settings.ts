import type { Lua } from '../../lua';
import { Name } from '../../name';
import { LuaType } from '../../vm/layout';

interface Setting {
  /** Its position in the Lua table that holds one cjson module's settings. */
  readonly position: number;
  readonly initial: number;
  /** Its values' names, or the lowest and highest integer that it takes. */
  readonly allowed: { names: readonly string[] } | { lowest: number; highest: number };
}

const SWITCH = { names: ['off', 'on'] };
const from = (lowest: number, highest = 2 ** 31 - 1) => ({ lowest, highest });

export const SETTINGS = {
  sparseConvert: { position: 1, initial: 0, allowed: SWITCH },
  sparseRatio: { position: 2, initial: 2, allowed: from(0) },
  sparseSafe: { position: 3, initial: 10, allowed: from(0) },
  encodeDepth: { position: 4, initial: 1000, allowed: from(1) },
  decodeDepth: { position: 5, initial: 1000, allowed: from(1) },
  precision: { position: 6, initial: 14, allowed: from(1, 14) },
  keepBuffer: { position: 7, initial: 1, allowed: SWITCH },
  encodeInvalid: { position: 8, initial: 0, allowed: { names: ['off', 'on', 'null'] } },
  decodeInvalid: { position: 9, initial: 1, allowed: SWITCH },
  markArrays: { position: 10, initial: 0, allowed: SWITCH },
} satisfies Record<string, Setting>;

/** A table whose metatable has this field is an array, even when it is empty. */
export const ARRAY_MARK = new Name('__is_cjson_array');

/** Settings live in Lua, as each function's upvalue, so that `cjson.new` leaves nothing in the host. */
export function pushSettings(lua: Lua): void {
  lua.pushTable();
  for (const { position, initial } of Object.values(SETTINGS)) {
    lua.pushNumber(initial);
    lua.setElement(position);
  }
}

export function readSetting(lua: Lua, { position }: Setting): number {
  const { values } = lua;
  return values.number(values.element(values.payload(lua.upvalue), position));
}

/** Changes each setting whose argument is given, and returns them all. */
export function configure(lua: Lua, ...settings: Setting[]): number {
  if (lua.size > settings.length) lua.failArgument(settings.length + 1, 'found too many arguments');
  while (lua.size < settings.length) lua.pushNil();
  settings.forEach((setting, index) => {
    const { position, allowed } = setting;
    if (lua.type(index + 1) !== LuaType.nil) {
      lua.pushValue(lua.upvalue);
      lua.pushNumber(checkValue(lua, index + 1, setting));
      lua.setElement(position);
      lua.pop();
    }
    const value = readSetting(lua, setting);
    if (!('names' in allowed)) lua.pushNumber(value);
    else if (value > 1) lua.pushText(allowed.names[value]);
    else lua.pushBoolean(value === 1);
  });
  return settings.length;
}

function checkValue(lua: Lua, argument: number, { allowed }: Setting): number {
  if ('names' in allowed) {
    if (lua.type(argument) === LuaType.boolean) return Number(lua.isTruthy(argument));
    const name = lua.checkBytes(argument).latin1();
    if (!allowed.names.includes(name)) lua.failArgument(argument, `invalid option '${name}'`);
    return allowed.names.indexOf(name);
  }
  const value = lua.checkInteger(argument);
  if (value < allowed.lowest || value > allowed.highest) {
    lua.failArgument(1, `expected integer between ${allowed.lowest} and ${allowed.highest}`);
  }
  return value;
}
