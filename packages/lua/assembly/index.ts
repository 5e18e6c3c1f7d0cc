// AssemblyScript, which scripts/link.mjs adds to the VM. An export with the name of one of the VM's functions takes
// all its calls. The others are new, and src/vm/api.ts declares them.

export { prepareCall as luaD_precall, runProtected as luaD_rawrunprotected } from './calls';
export { advance as singlestep } from './collector';
export { allocateDirectly as l_alloc, reallocate as luaM_realloc_, resize } from './heap';
export { execute as luaV_execute } from './interpreter';
export {
  baseToNumber,
  baseToString,
  baseType as luaB_type,
  baseUnpack,
  callHost,
  checkInteger as luaL_checkinteger,
  checkNumber as luaL_checknumber,
  checkString as luaL_checklstring,
  checkType as luaL_checktype,
  stringFormat,
  tableConcat as tconcat,
  tableInsert as tinsert,
} from './library';
export { print as sprintf, readNumber as luaO_str2d, writeNumber } from './numbers';
export { failRun, startRun } from './runs';
export {
  pushString as lua_pushlstring,
  pushTable as lua_createtable,
  setElement,
  setEntry,
  setField,
  setGlobal,
  setStringElement,
} from './stack';
export { intern as luaS_newlstr, internForever, resizeBuckets as luaS_resize } from './strings';
export { addKey as newkey, createTable as luaH_new, slotFor as luaH_set } from './tables';
