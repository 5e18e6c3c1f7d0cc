export { toInt64 } from './libraries/integers';
export type { HostFunction, Lua, Members } from './lua';
export { Name } from './name';
export { type Limits, LuaTimeout, type Outcome } from './runner';
export { DEFAULT_MEMORY_LIMIT, Sandbox, type SandboxOptions, seal } from './sandbox';
export type { Reference } from './stack';
export { NIL, type Value, type Values } from './values';
export { LuaAbort } from './vm/instance';
export { GLOBALS, LuaType, VALUE_SIZE } from './vm/layout';
