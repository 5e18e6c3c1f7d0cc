import { Slice } from '@russet/bytes';
import type { Lua } from './lua';
import type { Reference } from './stack';
import type { Pointer } from './vm/api';
import { LONG_JUMP, LuaAbort, OUT_OF_MEMORY } from './vm/instance';
import {
  CLOSURE_IS_C,
  DEBUG_LINE,
  DEBUG_SIZE,
  DEBUG_SOURCE,
  DEBUG_WHAT,
  LuaType,
  THREAD_C_CALLS,
  THREAD_C_CALLS_AT_RESUME,
  THREAD_ERROR_HANDLER,
  THREAD_HOOK_MASK,
  THREAD_NEXT_INSTRUCTION,
  THREAD_STATUS,
  THREAD_TOP,
  VALUE_SIZE,
} from './vm/layout';

/** After `returned` the first result is on top of the stack, and after `failed` the error. */
export type Outcome = 'returned' | 'failed' | 'paused';

/** Times are in milliseconds, and may be `Infinity`. */
export interface Limits {
  /** Whether the caller can resume the run later. */
  mayPause: boolean;
  /** After this long, the run pauses as soon as it can. */
  budget: number;
  /** If it has not paused this much later, it is ended. */
  overtime: number;
}

/** The run went on through its budget and its overtime. */
export class LuaTimeout extends LuaAbort {}

/** How long a run that is being ended has to reach its next Lua instruction, where that harms nothing. */
const LAST_CALL = 100;

/** In milliseconds. The VM polls about as often by itself. */
const POLL_INTERVAL = 0.5;

const OK = 0;
const YIELDED = 1;
/** The errors that Lua raises without a value, by status. */
const FIXED_ERRORS: Readonly<Record<number, string>> = { 4: OUT_OF_MEMORY, 5: 'error in error handling' };
const ALL_RESULTS = -1;
const EVERY_COUNT_HOOK = 8;
/** An idle thread always has room for so many. */
const MAX_DIRECT_ARGUMENTS = 16;

interface Thread {
  readonly state: Pointer;
  readonly reference: Reference;
  hasHandler: boolean;
}

/**
 * Runs a function so that it can pause, and the host's event loop turn.
 *
 * Lua 5.1 can leave and re-enter a coroutine only if no C call is under way in it, and `pcall` is
 * one. So a run has a hidden coroutine, and each `pcall` in it has another:
 *
 *     active:  | script | pcall | pcall |  <- the innermost one runs
 *
 * To pause, all of them yield. `resume` continues the innermost, and hands its results to the one before.
 */
export class Runner {
  /** Where the last run failed or was ended, such as `@user_script:3`. Empty if that is not known. */
  position = '';
  /** Whether the run has overtime without end. */
  isSpared = false;
  /** Where the C stack ends between runs. */
  readonly cStackTop: Pointer;

  /** The first `depth` are active, and the rest wait to be used again. */
  private readonly threads: Thread[] = [];
  private depth = 0;
  private readonly main: Pointer;
  private readonly debugRecord: Pointer;
  private mayPause = false;
  private overtime = 0;
  private phase: 'inBudget' | 'overtime' | 'ending' = 'inBudget';
  private phaseEnd = Infinity;
  /** What host functions have said they took since the last poll. */
  private unpolledTime = 0;

  constructor(
    private readonly lua: Lua,
    private readonly now: () => number,
  ) {
    this.main = lua.thread;
    this.cStackTop = lua.api.stackSave();
    this.debugRecord = lua.api.malloc(DEBUG_SIZE);
    // There may be no memory for them when they are needed.
    for (const text of Object.values(FIXED_ERRORS)) lua.intern(text);
  }

  /** Whether the running code is in no coroutine, as far as the script can tell. */
  get inHiddenThread(): boolean {
    return this.lua.thread === this.innermost;
  }

  startClock({ mayPause, budget, overtime }: Limits): void {
    this.mayPause = mayPause;
    this.overtime = this.isSpared ? Infinity : overtime;
    this.phase = 'inBudget';
    this.phaseEnd = this.now() + budget;
  }

  noteTime(milliseconds: number): void {
    this.unpolledTime += milliseconds;
    if (this.unpolledTime >= POLL_INTERVAL) this.poll();
  }

  spare(): void {
    this.isSpared = true;
    this.overtime = Infinity;
    if (this.phase === 'inBudget') return;
    this.phase = 'overtime';
    this.phaseEnd = Infinity;
  }

  stopClock(): void {
    this.phase = 'inBudget';
    this.phaseEnd = Infinity;
    this.lua.thread = this.main;
  }

  /** Calls the function that is on the stack below its arguments. */
  start(argumentCount: number): Outcome {
    const { lua } = this;
    this.position = '';
    if (argumentCount > MAX_DIRECT_ARGUMENTS) return this.drive(this.enter(argumentCount, false));
    const { state } = this.activate(false);
    try {
      if (lua.api.startRun(this.main, state, argumentCount) === YIELDED) return 'paused';
    } catch (thrown) {
      if (thrown !== LONG_JUMP) throw thrown;
      return this.drive(this.fail(state));
    }
    this.depth = 0;
    return 'returned';
  }

  resume(): Outcome {
    return this.drive(this.lua.api.lua_resume(this.innermost, 0));
  }

  /** Forgets a run that is paused or was ended. */
  abandon(): void {
    this.lua.thread = this.main;
    if (this.depth === 0) return;
    const { innermost } = this;
    const { bytes, words } = this.lua.vm;
    // Lua gives the line of the instruction before, and a paused thread has not begun its current one.
    if (bytes[innermost + THREAD_STATUS] === YIELDED) words[(innermost + THREAD_NEXT_INSTRUCTION) >> 2] += 4;
    this.position = this.positionIn(innermost);
    for (const thread of this.threads.splice(0, this.depth)) this.lua.release(thread.reference);
    this.depth = 0;
  }

  /** May be called at any point in the VM's C code, where setting a hook is all that is safe. */
  poll(): void {
    const now = this.now();
    this.unpolledTime = 0;
    if (now >= this.phaseEnd) this.nextPhase(now);
    const wanted = this.phase === 'ending' || (this.phase === 'overtime' && this.mayPause);
    if (wanted && this.depth > 0) {
      this.lua.api.lua_sethook(this.innermost, this.lua.vm.hookPointer, EVERY_COUNT_HOOK, 1);
    }
  }

  /** Called between two Lua instructions, once `poll` has asked for it. */
  hook(state: Pointer): void {
    if (this.phase === 'ending') throw new LuaTimeout('time limit exceeded');
    if (this.phase === 'inBudget' || state !== this.innermost) this.clearHook(state);
    else if (this.canPause(state)) this.lua.api.lua_yield(state, 0);
    // Asking at every instruction is many times slower. A spared run can wait for the next poll.
    else if (this.isSpared) this.clearHook(state);
  }

  /** `pcall` of the function at index 1, or with `hasHandler`, `xpcall` of the one at 2. */
  protectedCall(hasHandler: boolean): number {
    const { lua } = this;
    const caller = lua.thread;
    const callee = hasHandler ? 2 : 1;
    const argumentCount = lua.size - callee;
    if (this.canPause(caller) && this.isLuaFunction(callee)) {
      const status = this.enter(argumentCount, hasHandler);
      return status === YIELDED ? lua.api.lua_yield(caller, 0) : this.returnTo(caller, status);
    }
    const status = lua.api.lua_pcall(caller, argumentCount, ALL_RESULTS, callee - 1);
    lua.thread = caller;
    return this.finishCall(lua.size - callee + 1, status, hasHandler);
  }

  private get innermost(): Pointer {
    return this.threads[this.depth - 1].state;
  }

  private nextPhase(now: number): void {
    if (this.phase === 'ending') {
      this.lua.vm.broken = true;
      throw new LuaTimeout('time limit exceeded');
    }
    this.phaseEnd = now + (this.phase === 'inBudget' ? this.overtime : LAST_CALL);
    this.phase = this.phase === 'inBudget' ? 'overtime' : 'ending';
  }

  private canPause(state: Pointer): boolean {
    if (!this.mayPause || state !== this.innermost) return false;
    const { bytes } = this.lua.vm;
    // Both counts stay below 256.
    return bytes[state + THREAD_C_CALLS] === bytes[state + THREAD_C_CALLS_AT_RESUME];
  }

  private isLuaFunction(index: number): boolean {
    const { lua } = this;
    return lua.type(index) === LuaType.function && lua.vm.bytes[lua.payload(index) + CLOSURE_IS_C] === 0;
  }

  /** Moves a call, and the handler below it if there is one, to a hidden thread, and starts it. */
  private enter(argumentCount: number, hasHandler: boolean): number {
    const { lua } = this;
    const caller = lua.thread;
    const count = argumentCount + (hasHandler ? 2 : 1);
    const thread = this.activate(hasHandler);
    lua.thread = thread.state;
    lua.needRoom(count, 'too many arguments');
    lua.api.lua_xmove(caller, thread.state, count);
    lua.vm.words[(thread.state + THREAD_ERROR_HANDLER) >> 2] = hasHandler ? VALUE_SIZE : 0;
    // So that Lua's limit on nested C calls also bounds the nesting of these threads.
    lua.vm.bytes[thread.state + THREAD_C_CALLS] = lua.vm.bytes[caller + THREAD_C_CALLS];
    return lua.api.lua_resume(thread.state, argumentCount);
  }

  private activate(hasHandler: boolean): Thread {
    if (this.depth === this.threads.length) this.threads.push(this.createThread());
    const thread = this.threads[this.depth++];
    thread.hasHandler = hasHandler;
    return thread;
  }

  /** Does what `lua_resume` does about an error, and returns its status. */
  private fail(state: Pointer): number {
    const { lua } = this;
    const status = lua.api.failRun(state);
    lua.api.stackRestore(this.cStackTop);
    lua.thread = state;
    if (status in FIXED_ERRORS) lua.pushName(FIXED_ERRORS[status]);
    return status;
  }

  private createThread(): Thread {
    const state = this.lua.api.lua_newthread(this.lua.thread);
    return { state, reference: this.lua.retain(), hasHandler: false };
  }

  /** Continues from the innermost thread's `status` until the run is over or paused. */
  private drive(firstStatus: number): Outcome {
    const { lua, threads } = this;
    let status = firstStatus;
    while (status !== YIELDED && this.depth > 1) {
      const caller = threads[this.depth - 2].state;
      status = lua.api.lua_resume(caller, this.returnTo(caller, status));
    }
    if (status === YIELDED) return 'paused';
    if (status !== OK) this.position = this.positionIn(this.innermost);
    const count = this.leave(this.main, status);
    if (count === 0) lua.pushNil();
    else lua.pop(count - 1);
    return status === OK ? 'returned' : 'failed';
  }

  private returnTo(caller: Pointer, status: number): number {
    const { hasHandler } = this.threads[this.depth - 1];
    return this.finishCall(this.leave(caller, status), status, hasHandler);
  }

  /** Moves the innermost thread's results, or its error, to the caller. Returns how many values that is. */
  private leave(caller: Pointer, status: number): number {
    const { lua } = this;
    const thread = this.threads[--this.depth];
    lua.thread = thread.state;
    const handlers = thread.hasHandler ? 1 : 0;
    const count = status === OK ? lua.size - handlers : 1;
    lua.thread = caller;
    lua.needRoom(count, 'too many results');
    lua.api.lua_xmove(thread.state, caller, count);
    if (status === OK) {
      lua.vm.words[(thread.state + THREAD_TOP) >> 2] -= handlers * VALUE_SIZE;
      this.clearHook(thread.state);
    } else {
      // A thread that has failed cannot run again.
      this.threads.splice(this.depth, 1);
      lua.release(thread.reference);
    }
    return count;
  }

  /** Puts `true` or `false` before the top `count` values. */
  private finishCall(count: number, status: number, hasHandler: boolean): number {
    const { lua } = this;
    lua.needRoom(1, 'too many results');
    // Redis raises `{err = message}`, and its pcall gives the bare message, as older scripts expect.
    if (status !== OK && !hasHandler && lua.type(-1) === LuaType.table) {
      lua.pushField(-1, 'err');
      if (lua.isText(-1)) lua.replace(-2);
      else lua.pop();
    }
    lua.pushBoolean(status === OK);
    lua.api.lua_insert(lua.thread, -1 - count);
    return count + 1;
  }

  private clearHook(state: Pointer): void {
    this.lua.vm.bytes[state + THREAD_HOOK_MASK] = 0;
  }

  /** Of the innermost function, or of its caller if it is written in C. */
  private positionIn(state: Pointer): string {
    const { api, vm } = this.lua;
    const field = (offset: number) => vm.words[(this.debugRecord + offset) >> 2];
    const text = (start: Pointer) => new Slice(vm.bytes, start, vm.bytes.indexOf(0, start)).latin1();
    this.lua.thread = this.main;
    for (const level of [0, 1]) {
      if (api.lua_getstack(state, level, this.debugRecord) === 0) break;
      api.lua_getinfo(state, this.lua.cString('Sl'), this.debugRecord);
      if (level === 0 && text(field(DEBUG_WHAT)) === 'C') continue;
      return `${text(field(DEBUG_SOURCE))}:${field(DEBUG_LINE)}`;
    }
    return '';
  }
}
