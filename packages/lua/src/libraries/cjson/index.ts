import type { HostFunction, Lua } from '../../lua';
import { decode } from './decode';
import { encode } from './encode';
import { configure, pushSettings, SETTINGS } from './settings';

const FUNCTIONS: Readonly<Record<string, HostFunction>> = {
  encode,
  decode,
  decode_array_with_array_mt: (lua) => configure(lua, SETTINGS.markArrays),
  encode_sparse_array: (lua) =>
    configure(lua, SETTINGS.sparseConvert, SETTINGS.sparseRatio, SETTINGS.sparseSafe),
  encode_max_depth: (lua) => configure(lua, SETTINGS.encodeDepth),
  decode_max_depth: (lua) => configure(lua, SETTINGS.decodeDepth),
  encode_number_precision: (lua) => configure(lua, SETTINGS.precision),
  encode_keep_buffer: (lua) => configure(lua, SETTINGS.keepBuffer),
  encode_invalid_numbers: (lua) => configure(lua, SETTINGS.encodeInvalid),
  decode_invalid_numbers: (lua) => configure(lua, SETTINGS.decodeInvalid),
  new: pushModule,
};

/** Pushes a cjson module with settings of its own. */
function pushModule(lua: Lua): number {
  pushSettings(lua);
  lua.pushTable();
  for (const [name, run] of Object.entries(FUNCTIONS)) {
    lua.pushCopy(-2);
    lua.pushFunction(run, 1);
    lua.setField(name);
  }
  lua.pushNull();
  lua.setField('null');
  lua.setMembers({ _NAME: 'cjson', _VERSION: '2.1.0' });
  lua.replace(-2);
  return 1;
}

export function openCjson(lua: Lua): void {
  pushModule(lua);
  lua.setGlobal('cjson');
}
