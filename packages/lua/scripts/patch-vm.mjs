// Redis changes Lua's C source in a few places, and a server without threads needs one change more.
// They are made here, on the compiled module, so that building Russet needs no C compiler. The code of assembly/ is
// linked in at the same time.

import { createHash } from 'node:crypto';
import { Addition } from './link.mjs';
import {
  appendToVector,
  constant,
  editBody,
  editSections,
  I32,
  Kind,
  NO_RESULT,
  name,
  Op,
  Reader,
  readVector,
  Section,
  sized,
  unsigned,
  vector,
} from './wasm.mjs';

// The module carries no symbols, so the indexes below hold for this one file.
const SHA_256 = 'cba969b97e8a319eba8996b5df488aed5cdd22a56f2de53b42598e474014e610';
const IMPORT_COUNT = 27;
const FUNCTION_COUNT = 566;
const TYPE_COUNT = 37;
const GLOBAL_COUNT = 4;
const FUNCTIONS = {
  invoke_vii: 1,
  lua_checkstack: 28,
  lua_tonumber: 47,
  lua_tointeger: 48,
  lua_pushlstring: 59,
  lua_createtable: 71,
  luaL_checklstring: 103,
  luaL_checktype: 107,
  luaL_checknumber: 109,
  luaL_checkinteger: 111,
  l_alloc: 132,
  luaB_type: 162,
  luaD_throw: 231,
  luaD_rawrunprotected: 232,
  luaD_precall: 236,
  luaF_close: 247,
  sweeplist: 252,
  luaC_step: 253,
  singlestep: 254,
  luaM_realloc_: 330,
  luaO_str2d: 347,
  luaY_parser: 363,
  luaS_resize: 388,
  luaS_newlstr: 389,
  match: 402,
  newkey: 414,
  luaH_get: 415,
  luaH_new: 416,
  luaH_set: 418,
  luaH_setnum: 419,
  luaH_getn: 421,
  tconcat: 423,
  tinsert: 428,
  luaU_undump: 436,
  luaV_execute: 449,
  sprintf: 498,
  malloc: 537,
  free: 538,
  realloc: 540,
  stackSave: 558,
  stackRestore: 559,
};

/** New imports and the indexes of their types. src/vm/instance.ts supplies them. */
const CALLBACKS = { refuel: 9, refuseWrite: 6, runHostFunction: 4, hook: 3, matchDeep: 1, parseNumber: 17 };
/** `(i32, i32) -> i32` */
const STEP_TYPE = 4;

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
const NEXT_INSTRUCTION_OFFSET = 24;

const callbackNames = Object.keys(CALLBACKS);
const callbackIndex = (callback) => IMPORT_COUNT + callbackNames.indexOf(callback);
/** Imports are numbered first, so the new ones move every function of the module up. */
const moved = (index) => (index < IMPORT_COUNT ? index : index + callbackNames.length);
const call = (index) => [Op.call, ...unsigned(index)];
const parameters = (count) => Array.from({ length: count }, (_, index) => [Op.localGet, index]);

/** `if (--fuel <= 0) fuel = refuel()`. With this in every loop, the host can interrupt any C code. */
const BURN_FUEL = [
  [Op.globalGet, FUEL, ...constant(1), Op.sub, Op.globalSet, FUEL],
  [Op.globalGet, FUEL, ...constant(0), Op.atMost, Op.if, NO_RESULT],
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

/** In `luaV_execute`: two of its own, and two more after its 22. */
const Local = { thread: 0, depth: 1, nextInstruction: 6, hasRun: 22, result: 23 };

/** Makes `luaV_execute` stop before its second instruction, and return its depth of calls, or 0 if it was done. */
function runOneInstruction(body) {
  const [, dispatch] = [...body.keys()].filter((index) => body[index][0] === Op.loop);
  // The loop that fetches instructions holds one block, and leaving that ends the function.
  const stop = [
    [Op.localGet, Local.hasRun, Op.if, NO_RESULT],
    [Op.localGet, Local.thread, Op.localGet, Local.nextInstruction, Op.store, 2, NEXT_INSTRUCTION_OFFSET],
    [Op.localGet, Local.depth, Op.localSet, Local.result, Op.branch, 1, Op.end],
    [...constant(1), Op.localSet, Local.hasRun],
  ];
  return body.toSpliced(dispatch + 2, 0, ...stop).toSpliced(-1, 0, [Op.localGet, Local.result]);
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

  [FUNCTIONS.luaV_execute]: runOneInstruction,

  [FUNCTIONS.match]: (body) => [HAND_OVER_IF_DEEP, ...body],

  // Where `strtod` stops at an `x`, Lua tries `strtoul`, and this C library's takes a bare `0x` for 0.
  [FUNCTIONS.luaO_str2d]: (body) => {
    const letterX = body.findIndex((instruction) => `${instruction}` === `${constant(0x78)}`);
    return body.with(letterX, constant(256));
  },
};

/** `target` gives the function that now takes the calls of another. */
function adapt(instruction, caller, target) {
  const [op, ...operands] = instruction;
  if (op !== Op.call) return op === Op.loop ? [...instruction, ...BURN_FUEL] : instruction;
  const callee = new Reader(operands).integer();
  return callee === FUNCTIONS.match ? callMatch(caller === callee) : call(target(callee));
}

function editFunction(bytes, index, target) {
  const edit = (original) => {
    const body = original.map((instruction) => adapt(instruction, index, target));
    return REWRITES[index]?.(body) ?? body;
  };
  return editBody(bytes, edit, index === FUNCTIONS.luaV_execute ? 2 : 0);
}

function readExport(reader, target) {
  const [label, kind, index] = [reader.sized(), reader.byte(), reader.integer()];
  return [...sized(label), kind, ...unsigned(kind === Kind.function ? target(index) : index)];
}

function readElements(reader, target) {
  const placement = reader.take(4);
  return [...placement, ...vector(reader.vector(() => unsigned(target(reader.integer()))))];
}

/** `compiled` is the module made from assembly/. */
export function patchVm(module, compiled) {
  if (createHash('sha256').update(module).digest('hex') !== SHA_256) {
    throw new Error('liblua5.1.wasm is not the build that scripts/patch-vm.mjs was written for');
  }
  const addition = new Addition(compiled, {
    firstFunction: moved(FUNCTION_COUNT),
    firstType: TYPE_COUNT,
    functions: Object.fromEntries([
      ...Object.entries(FUNCTIONS).map(([label, index]) => [label, moved(index)]),
      ...callbackNames.map((label) => [label, callbackIndex(label)]),
    ]),
    globals: { fuel: FUEL },
  });
  const replacements = new Map(addition.exports.map(([label, index]) => [FUNCTIONS[label], index]));
  const target = (index) => replacements.get(index) ?? moved(index);
  // Only an exported function can be put in the table, which is how C gets a pointer to the hook.
  const exports = [
    ...addition.exports.filter(([label]) => !(label in FUNCTIONS)),
    ['hook', callbackIndex('hook')],
    ...['luaH_get', 'luaH_getn'].map((label) => [label, moved(FUNCTIONS[label])]),
  ].map(([label, index]) => [...name(label), Kind.function, ...unsigned(index)]);
  const imports = Object.entries(CALLBACKS).map(([label, type]) =>
    [name('russet'), name(label), Kind.function, type].flat(),
  );
  const mutable = 1;
  const unbounded = 0;
  const counter = [I32, mutable, ...constant(1), Op.end];
  const editVector =
    (readItem, added = []) =>
    (bytes) =>
      vector([...readVector(bytes, readItem), ...added]);
  return editSections(module, {
    [Section.type]: (bytes) => appendToVector(bytes, addition.types),
    [Section.import]: (bytes) => appendToVector(bytes, imports),
    [Section.function]: editVector((reader, index) => {
      const type = reader.integer();
      return unsigned(IMPORT_COUNT + index === FUNCTIONS.luaV_execute ? STEP_TYPE : type);
    }, addition.functionTypes),
    [Section.memory]: () => vector([[unbounded, ...unsigned(INITIAL_PAGES)]]),
    [Section.global]: (bytes) => appendToVector(bytes, [counter, counter]),
    [Section.export]: editVector((reader) => readExport(reader, target), exports),
    [Section.element]: editVector((reader) => readElements(reader, target)),
    [Section.code]: editVector(
      (reader, index) => editFunction(reader.sized(), IMPORT_COUNT + index, target),
      addition.bodies,
    ),
    [Section.data]: (bytes) => appendToVector(bytes, addition.data),
  });
}
