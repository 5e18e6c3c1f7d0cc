/**
 * Where Lua 5.1 keeps things in its 32-bit memory, as byte offsets. Reading them in place is several
 * times cheaper than a call into WebAssembly.
 *
 *     value    | payload: a double, a pointer or a boolean (8) | type (4) | unused (4) |
 *     node     | value (16) | key payload (8) | key type (4) | next node (4) |
 *     object   | next (4) | type (1) | marked (1) | ... one of the kinds below
 */
export const VALUE_SIZE = 16;
export const VALUE_TYPE = 8;

export const NODE_SIZE = 32;
export const NODE_KEY = 16;
export const NODE_NEXT = 28;

export const OBJECT_MARKED = 5;
/** Ours: see scripts/patch-vm.mjs. */
export const FROZEN_BIT = 0x80;

/** Ours: see assembly/objects.ts. */
export const STRING_TAG = 7;
export const STRING_HASH = 8;
export const STRING_LENGTH = 12;
export const STRING_BYTES = 16;

export const TABLE_LOG_NODES = 7;
export const TABLE_METATABLE = 8;
export const TABLE_ARRAY = 12;
export const TABLE_NODES = 16;
export const TABLE_ARRAY_SIZE = 28;

export const CLOSURE_IS_C = 6;
export const CLOSURE_FIRST_UPVALUE = 24;

export const THREAD_STATUS = 6;
export const THREAD_TOP = 8;
export const THREAD_BASE = 12;
export const THREAD_FRAME = 20;
export const THREAD_NEXT_INSTRUCTION = 24;
export const THREAD_C_CALLS = 52;
export const THREAD_C_CALLS_AT_RESUME = 54;
export const THREAD_HOOK_MASK = 56;
export const THREAD_GLOBALS = 72;
export const THREAD_ERROR_HANDLER = 116;

export const FRAME_FUNCTION = 4;
export const FRAME_TOP = 8;

export const MATCH_TEXT_START = 0;
export const MATCH_TEXT_END = 4;
export const MATCH_THREAD = 8;
export const MATCH_CAPTURE_COUNT = 12;
/** Each is a start (4) and a length (4). */
export const MATCH_CAPTURES = 16;

export const DEBUG_WHAT = 12;
export const DEBUG_SOURCE = 16;
export const DEBUG_LINE = 20;
export const DEBUG_SIZE = 100;

export const LuaType = {
  none: -1,
  nil: 0,
  boolean: 1,
  lightUserdata: 2,
  number: 3,
  string: 4,
  table: 5,
  function: 6,
} as const;

/** Stack indexes that stand for tables outside the stack. */
export const REGISTRY = -10000;
export const GLOBALS = -10002;
