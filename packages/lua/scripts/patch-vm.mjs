// Redis changes Lua's C source in a few places, and a server without threads needs one change more.
// They are made here, on the compiled module, so that building Russet needs no C compiler.

import { createHash } from 'node:crypto';
import {
  appendToVector,
  constant,
  editSections,
  FUNCTION_KIND,
  I32,
  instructionsOf,
  NO_RESULT,
  name,
  Op,
  Reader,
  Section,
  sized,
  unsigned,
  vector,
} from './wasm.mjs';

// The module carries no symbols, so the indexes below hold for this one file.
const SHA_256 = 'cba969b97e8a319eba8996b5df488aed5cdd22a56f2de53b42598e474014e610';
const IMPORT_COUNT = 27;
const GLOBAL_COUNT = 4;
const FUNCTIONS = {
  lua_tonumber: 47,
  lua_tointeger: 48,
  luaO_str2d: 347,
  luaY_parser: 363,
  luaS_newlstr: 389,
  match: 402,
  luaH_set: 418,
  luaH_setnum: 419,
  luaU_undump: 436,
};

/** New imports and the indexes of their types. src/vm/instance.ts supplies them. */
const CALLBACKS = { refuel: 9, refuseWrite: 6, callHost: 0, hook: 3, matchDeep: 1 };

/**
 * 4 MB of C stack and 6 MB of heap. With the 16 MB that it asks for, V8 collects at every few new VMs; with much less,
 * ordinary scripts grow the memory, and the first buffer that this detaches slows every typed array in the process.
 */
const INITIAL_PAGES = 160;

const FUEL = GLOBAL_COUNT;
const MATCH_DEPTH = GLOBAL_COUNT + 1;
/** About an eighth of what Node's stack holds. */
const MAX_MATCH_DEPTH = 500;
// As in src/vm/layout.ts: Lua leaves the top bit of an object's `marked` byte unused.
const MARKED_OFFSET = 5;
const FROZEN_BIT = 0x80;

const callbackNames = Object.keys(CALLBACKS);
const callbackIndex = (callback) => IMPORT_COUNT + callbackNames.indexOf(callback);
/** Imports are numbered first, so the new ones move every function of the module up. */
const moved = (index) => (index < IMPORT_COUNT ? index : index + callbackNames.length);
const call = (index) => [Op.call, ...unsigned(index)];
const parameters = (count) => Array.from({ length: count }, (_, index) => [Op.localGet, index]);

/** `if (--fuel == 0) fuel = refuel()`. With this in every loop, the host can interrupt any C code. */
const BURN_FUEL = [
  [Op.globalGet, FUEL, ...constant(1), Op.sub, Op.globalSet, FUEL],
  [Op.globalGet, FUEL, Op.eqz, Op.if, NO_RESULT],
  [...call(callbackIndex('refuel')), Op.globalSet, FUEL, Op.end],
].flat();

/** `if (table->marked & FROZEN_BIT) refuseWrite(L)`, for functions that take `(L, table, key)`. */
const REFUSE_IF_FROZEN = [
  [Op.localGet, 1, Op.load8, 0, MARKED_OFFSET, ...constant(FROZEN_BIT), Op.and, Op.if, NO_RESULT],
  [Op.localGet, 0, ...call(callbackIndex('refuseWrite')), Op.end],
].flat();

/** `if (matchDepth > MAX_MATCH_DEPTH) return matchDeep(state, text, pattern)`. */
const HAND_OVER_IF_DEEP = [
  [Op.globalGet, MATCH_DEPTH, ...constant(MAX_MATCH_DEPTH), Op.greater, Op.if, NO_RESULT],
  [...parameters(3).flat(), ...call(callbackIndex('matchDeep')), Op.return, Op.end],
].flat();

/** An error skips the counting down, so each match starts the count afresh. */
function callMatch(isRecursive) {
  const count = (op) => [Op.globalGet, MATCH_DEPTH, ...constant(1), op, Op.globalSet, MATCH_DEPTH];
  const match = call(moved(FUNCTIONS.match));
  if (isRecursive) return [...count(Op.add), ...match, ...count(Op.sub)];
  return [...constant(0), Op.globalSet, MATCH_DEPTH, ...match];
}

/** Each takes a function's instructions and gives its new ones. */
const REWRITES = {
  // Every store into a table passes through one of these two.
  [FUNCTIONS.luaH_set]: (body) => [REFUSE_IF_FROZEN, ...body],
  [FUNCTIONS.luaH_setnum]: (body) => [REFUSE_IF_FROZEN, ...body],

  // Bytecode is not verified, so it goes to the parser, which finds a syntax error.
  [FUNCTIONS.luaU_undump]: () => [...parameters(4), call(moved(FUNCTIONS.luaY_parser)), [Op.end]],

  // Integers have 32 bits here and 64 in Redis. Saturating keeps `s:sub(1, 2^40)` the whole string.
  [FUNCTIONS.lua_tointeger]: () => [
    ...parameters(2),
    call(moved(FUNCTIONS.lua_tonumber)),
    Op.saturatingTruncate,
    [Op.end],
  ],

  [FUNCTIONS.match]: (body) => [HAND_OVER_IF_DEEP, ...body],

  // Where `strtod` stops at an `x`, Lua tries `strtoul`, and this C library's takes a bare `0x` for 0.
  [FUNCTIONS.luaO_str2d]: (body) => {
    const letterX = body.findIndex((instruction) => `${instruction}` === `${constant(0x78)}`);
    return body.with(letterX, constant(256));
  },

  // Lua hashes every `(length >> 5) + 1`th byte, so long keys collide. Redis hashes them all.
  [FUNCTIONS.luaS_newlstr]: (body) => {
    const shift = body.findIndex(([op]) => op === Op.shiftRight);
    return body.with(shift - 1, constant(31));
  },
};

function adapt(instruction, caller) {
  const [op, ...operands] = instruction;
  if (op !== Op.call) return op === Op.loop ? [...instruction, ...BURN_FUEL] : instruction;
  const callee = new Reader(operands).integer();
  return callee === FUNCTIONS.match ? callMatch(caller === callee) : call(moved(callee));
}

function editFunction(bytes, index) {
  const reader = new Reader(bytes);
  const locals = reader.vector(() => [...unsigned(reader.integer()), reader.byte()]);
  const body = instructionsOf(bytes.slice(reader.at)).map((instruction) => adapt(instruction, index));
  return sized(vector(locals).concat((REWRITES[index]?.(body) ?? body).flat()));
}

function editCode(bytes) {
  const reader = new Reader(bytes);
  return vector(reader.vector((index) => editFunction(reader.sized(), IMPORT_COUNT + index)));
}

function editExports(bytes) {
  const reader = new Reader(bytes);
  const exports = reader.vector(() => {
    const [label, kind, index] = [reader.sized(), reader.byte(), reader.integer()];
    return [...sized(label), kind, ...unsigned(kind === FUNCTION_KIND ? moved(index) : index)];
  });
  // Only an exported function can be put in the table, which is how C gets a pointer to it.
  const callbacks = callbackNames.map((label) => [...name(label), FUNCTION_KIND, callbackIndex(label)]);
  return vector([...exports, ...callbacks]);
}

function editElements(bytes) {
  const reader = new Reader(bytes);
  const segments = reader.vector(() => {
    const placement = reader.take(4);
    return [...placement, ...vector(reader.vector(() => unsigned(moved(reader.integer()))))];
  });
  return vector(segments);
}

export function patchVm(module) {
  if (createHash('sha256').update(module).digest('hex') !== SHA_256) {
    throw new Error('liblua5.1.wasm is not the build that scripts/patch-vm.mjs was written for');
  }
  const imports = Object.entries(CALLBACKS).map(([label, type]) =>
    [name('russet'), name(label), FUNCTION_KIND, type].flat(),
  );
  const mutable = 1;
  const unbounded = 0;
  const counter = [I32, mutable, ...constant(1), Op.end];
  return editSections(module, {
    [Section.import]: (bytes) => appendToVector(bytes, imports),
    [Section.memory]: () => vector([[unbounded, ...unsigned(INITIAL_PAGES)]]),
    [Section.global]: (bytes) => appendToVector(bytes, [counter, counter]),
    [Section.export]: editExports,
    [Section.element]: editElements,
    [Section.code]: editCode,
  });
}
