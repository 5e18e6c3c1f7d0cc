import { HEAP } from './heap';
import { invoke_vii } from './host';
import { addressOf, Closure, isNull, Mark, Prototype, SHARED, Thread, Type, Upvalue, Value } from './objects';
import { luaD_precall, stackRestore, stackSave } from './vm';

export const ALL_RESULTS = -1;
/** The room that a C function may count on. */
const C_STACK_ROOM = 20;
/** Of a function that has `...` and may use the table `arg` for it. */
const NEEDS_ARG_TABLE = 4;

/** Lua stores an error's status this far into the thread's jump record, which holds nothing else that we need. */
const STATUS_OFFSET: usize = 160;
const ERROR_STATUS = memory.data(4, 4);
export const ERROR_JUMP = ERROR_STATUS - STATUS_OFFSET;

/** Calls a C function, and returns the status of the error that it raised, or 0. */
export function runProtected(thread: Thread, code: usize, data: usize): i32 {
  const outer = thread.errorJump;
  const cStackTop = stackSave();
  thread.errorJump = ERROR_JUMP;
  invoke_vii(code, thread, data);
  thread.errorJump = outer;
  stackRestore(cStackTop);
  return takeErrorStatus();
}

export function takeErrorStatus(): i32 {
  const status = load<i32>(ERROR_STATUS);
  store<i32>(ERROR_STATUS, 0);
  return status;
}

/**
 * Starts a frame for the function at `callee`, whose arguments end at `top`. Returns false, with nothing changed,
 * if a stack must grow first, or the function keeps both named and further arguments.
 */
export function enter(
  thread: Thread,
  callee: Value,
  top: Value,
  wantedResults: i32,
  returnAddress: usize,
): bool {
  const caller = thread.frame;
  if (caller === thread.lastFrame) return false;
  const closure = callee.closure;
  let base = callee.plus(1);
  let end: Value;
  if (closure.isC) {
    end = top.plus(C_STACK_ROOM);
    if (!end.isBelow(thread.stackEnd)) return false;
    thread.top = top;
    thread.nextInstruction = returnAddress;
  } else {
    const prototype = closure.prototype;
    if (!top.plus(prototype.registerCount).isBelow(thread.stackEnd)) return false;
    if (prototype.varargFlags !== 0) {
      if (prototype.parameterCount > 0 || prototype.varargFlags & NEEDS_ARG_TABLE) return false;
      base = top;
    }
    end = base.plus(prototype.registerCount);
    const parametersEnd = base.plus(prototype.parameterCount);
    (top.isBelow(parametersEnd) ? top : parametersEnd).clearUpTo(end);
    thread.top = end;
    thread.nextInstruction = prototype.code;
  }
  const frame = caller.plus(1);
  caller.nextInstruction = returnAddress;
  frame.base = base;
  frame.callee = callee;
  frame.top = end;
  frame.wantedResults = wantedResults;
  frame.tailCalls = 0;
  thread.frame = frame;
  thread.base = base;
  return true;
}

/** For a call from C. Returns 0 if a Lua function is ready to be run. */
export function prepareCall(thread: Thread, callee: Value, wantedResults: i32): i32 {
  const isLua = callee.type === Type.Function && !callee.closure.isC;
  if (isLua && enter(thread, callee, thread.top, wantedResults, thread.nextInstruction)) return 0;
  return luaD_precall(thread, callee, wantedResults);
}

/** Ends the running frame, with the results from `first` up to `end`. Returns whether the caller wants them all. */
export function leave(thread: Thread, first: Value, end: Value): bool {
  const frame = thread.frame;
  const caller = frame.plus(-1);
  const wanted = frame.wantedResults;
  const available = first.countUpTo(end);
  const count = wanted === ALL_RESULTS ? available : wanted;
  const results = frame.callee;
  for (let i = 0; i < count; i++) {
    if (i < available) results.plus(i).copy(first.plus(i));
    else results.plus(i).type = Type.Nil;
  }
  thread.top = results.plus(count);
  thread.frame = caller;
  thread.base = caller.base;
  thread.nextInstruction = caller.nextInstruction;
  return wanted === ALL_RESULTS;
}

/** Its upvalues are left for the caller to fill in. */
export function createClosure(thread: Thread, prototype: Prototype, parent: Closure): Closure {
  const count = prototype.upvalueCount;
  const closure = changetype<Closure>(HEAP.allocate(thread, offsetof<Closure>() + <usize>count * 4));
  SHARED.adopt(closure, Type.Function);
  closure.isC = false;
  closure.upvalueCount = count;
  closure.globals = parent.globals;
  closure.prototype = prototype;
  return closure;
}

/** The upvalue of a local variable, which all the closures that use it share. */
export function capture(thread: Thread, variable: Value): Upvalue {
  let link = addressOf(thread) + offsetof<Thread>('openUpvalues');
  let next = load<Upvalue>(link);
  for (; !isNull(next) && variable.isBelow(next.value); next = load<Upvalue>(link)) link = addressOf(next);
  if (!isNull(next) && next.value === variable) {
    SHARED.revive(next);
    return next;
  }
  const upvalue = changetype<Upvalue>(HEAP.allocate(thread, offsetof<Upvalue>()));
  upvalue.type = <u8>Type.Upvalue;
  upvalue.marks = SHARED.currentWhite & <u8>Mark.Whites;
  upvalue.value = variable;
  upvalue.next = next;
  store<Upvalue>(link, upvalue);
  const ring = SHARED.openUpvalues;
  upvalue.previousOpen = ring;
  upvalue.nextOpen = ring.nextOpen;
  ring.nextOpen.previousOpen = upvalue;
  ring.nextOpen = upvalue;
  return upvalue;
}
