export { toInt64 } from './libraries/integers';
export type { HostFunction, Lua, Members } from './lua';
export { type Limits, LuaTimeout, type Outcome } from './runner';
export { DEFAULT_MEMORY_LIMIT, Sandbox, type SandboxOptions, seal } from './sandbox';
export type { Reference } from './stack';
export { LuaAbort } from './vm/instance';
export { GLOBALS, LuaType } from './vm/layout';
