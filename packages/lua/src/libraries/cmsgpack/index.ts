import type { Lua } from '../../lua';
import { pack } from './pack';
import { unpack } from './unpack';

export function openCmsgpack(lua: Lua): void {
  lua.pushTable();
  lua.setMembers({
    pack,
    unpack: () => unpack(lua, 0, 0),
    unpack_one: () => unpack(lua, 1, lua.checkInteger(2, 0)),
    unpack_limit: () => unpack(lua, lua.checkInteger(2), lua.checkInteger(3, 0)),
    _NAME: 'cmsgpack',
    _VERSION: 'lua-cmsgpack 0.4.0',
  });
  lua.setGlobal('cmsgpack');
}
