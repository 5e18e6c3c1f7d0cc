import type { Slice } from '@russet/bytes';
import { openBit } from './libraries/bit';
import { openCjson } from './libraries/cjson';
import { openCmsgpack } from './libraries/cmsgpack';
import { DeepMatch } from './libraries/deep-match';
import { openStandardLibraries } from './libraries/standard';
import { openStruct } from './libraries/struct';
import { Lua, READ_ONLY_TABLE } from './lua';
import { type Limits, LuaTimeout, type Outcome, Runner } from './runner';
import { Instance, LuaAbort } from './vm/instance';
import { GLOBALS, LuaType } from './vm/layout';

export interface SandboxOptions {
  /** A steady clock in milliseconds, for time limits and `os.clock`. */
  now: () => number;
  /** Seeds `math.random`. */
  seed: number;
  /** In bytes, from 16 MB to 2 GB. */
  memoryLimit?: number;
  /** Adds globals before they become read-only. */
  setUp?: (lua: Lua) => void;
}

export const DEFAULT_MEMORY_LIMIT = 512 * 1024 * 1024;
/** All that the VM's pointers reach. */
const MAX_MEMORY = 2 ** 31;

const GC_COLLECT = 2;
const GC_KILOBYTES = 3;
const GC_BYTES = 4;
const GC_STEP = 5;
/** Compiling leaves more garbage than the collector's own pace allows for. */
const KILOBYTES_PER_COMPILE = 2;

/** A Lua 5.1 VM with the libraries of a Redis script, read-only globals, and limits on time and memory. */
export class Sandbox {
  readonly lua: Lua;
  readonly memoryLimit: number;
  private readonly runner: Runner;

  constructor({ now, seed, memoryLimit = DEFAULT_MEMORY_LIMIT, setUp }: SandboxOptions) {
    if (!(memoryLimit >= 2 ** 24 && memoryLimit <= MAX_MEMORY)) {
      throw new RangeError('the Lua memory limit must be between 16 MB and 2 GB');
    }
    const vm = new Instance(
      {
        poll: () => this.runner?.poll(),
        hook: (thread) => this.runner.hook(thread),
        runHostFunction: (thread, id): number => lua.dispatch(thread, id),
        matchDeep: (state, text, pattern): number => new DeepMatch(lua, state, text, pattern).run(),
        refuseWrite: (thread) => {
          lua.thread = thread;
          lua.fail(READ_ONLY_TABLE, 0);
        },
      },
      memoryLimit,
    );
    const lua = new Lua(vm);
    this.lua = lua;
    this.memoryLimit = memoryLimit;
    this.runner = new Runner(lua, now);
    vm.api.lua_atpanic(lua.thread, 0);

    openStandardLibraries(lua, this.runner, now, seed);
    for (const open of [openBit, openCjson, openCmsgpack, openStruct]) open(lua);
    setUp?.(lua);
    lua.pushCopy(GLOBALS);
    seal(lua);
    lua.pushText('');
    lua.pushMetatable(-1);
    freeze(lua);
    lua.pop(lua.size);
  }

  /** Whether a run was ended in a way that leaves the VM unusable. Make another. */
  get broken(): boolean {
    return this.lua.vm.broken;
  }

  /** Where the last run failed or was ended, such as `@user_script:3`. Empty if that is not known. */
  get position(): string {
    return this.broken ? '' : this.runner.position;
  }

  /** Bytes in Lua's objects, garbage included. */
  get usedMemory(): number {
    const { api, thread } = this.lua;
    return api.lua_gc(thread, GC_KILOBYTES, 0) * 1024 + api.lua_gc(thread, GC_BYTES, 0);
  }

  /** The size of the VM's memory, which never shrinks. */
  get reservedMemory(): number {
    return this.lua.vm.bytes.length;
  }

  /** Pushes the compiled function and returns true, or pushes the syntax error. */
  compile(source: Slice, name: string, limits: Limits): boolean {
    const { lua } = this;
    this.runner.startClock(limits);
    try {
      lua.api.lua_gc(lua.thread, GC_STEP, KILOBYTES_PER_COMPILE);
      const label = lua.cString(name);
      const start = lua.scratch.hold(source.bytes, source.start, source.end);
      return lua.api.luaL_loadbuffer(lua.thread, start, source.length, label) === 0;
    } catch (thrown) {
      throw this.recover(thrown);
    } finally {
      this.tidy();
    }
  }

  /** Calls the function that is on the stack below its arguments. Throws `LuaAbort` if it has to be ended. */
  call(argumentCount: number, limits: Limits): Outcome {
    return this.run(argumentCount, limits);
  }

  /** Continues a paused run. */
  resume(limits: Limits): Outcome {
    return this.run(undefined, limits);
  }

  /**
   * For a host function that is about to do what must not be left half done. To the end of this run, no time limit
   * ends it, and it may have all the memory that the VM can address. It still pauses.
   */
  liftLimits(): void {
    this.runner.spare();
    this.lua.vm.memoryLimit = MAX_MEMORY;
  }

  /** For a host function that may take long, and has timed itself. It may end the run. */
  noteTime(milliseconds: number): void {
    this.runner.noteTime(milliseconds);
  }

  /** Ends a paused run. No code of the script's gets to see that. */
  abandon(): void {
    this.runner.abandon();
    this.restoreLimits();
  }

  private run(argumentCount: number | undefined, limits: Limits): Outcome {
    let outcome: Outcome | undefined;
    this.runner.startClock(limits);
    try {
      outcome = argumentCount === undefined ? this.runner.resume() : this.runner.start(argumentCount);
      return outcome;
    } catch (thrown) {
      throw this.recover(thrown);
    } finally {
      this.tidy();
      if (outcome !== 'paused') this.restoreLimits();
    }
  }

  private restoreLimits(): void {
    this.runner.isSpared = false;
    this.lua.vm.memoryLimit = this.memoryLimit;
  }

  private recover(thrown: unknown): unknown {
    this.runner.stopClock();
    if (!(thrown instanceof LuaTimeout)) this.lua.vm.broken = true;
    this.lua.api.stackRestore(this.runner.cStackTop);
    if (!this.broken) this.runner.abandon();
    // The host's stack has overflowed, or there is a fault that WebAssembly has contained.
    const isFault = thrown instanceof RangeError || thrown instanceof WebAssembly.RuntimeError;
    return isFault ? new LuaAbort(`the Lua VM failed: ${thrown.message}`) : thrown;
  }

  private tidy(): void {
    const { api, scratch, vm } = this.lua;
    this.runner.stopClock();
    if (this.broken) return;
    scratch.shrink();
    if (!vm.starved) return;
    // Lua 5.1 does not collect when memory runs out, so the next run would fail too.
    vm.starved = false;
    api.lua_gc(this.lua.thread, GC_COLLECT, 0);
  }
}

function refuseUnknownName(lua: Lua): number {
  if (lua.size !== 2) lua.fail('Wrong number of arguments to luaProtectedTableError');
  if (!lua.isText(2)) lua.fail('Second argument to luaProtectedTableError must be a string or number');
  return lua.fail(`Script attempted to access nonexistent global variable '${lua.text(2)}'`);
}

/** Makes the table on top read-only, with all that it holds, and makes reading a missing name an error. */
export function seal(lua: Lua): void {
  lua.pushTable();
  lua.setMembers({ __index: refuseUnknownName });
  lua.setMetatable();
  freeze(lua);
}

function freeze(lua: Lua): void {
  if (lua.type(-1) !== LuaType.table || lua.isFrozen(-1)) return;
  lua.setFrozen(-1, true);
  lua.needRoom(2, 'nested tables');
  for (lua.pushNil(); lua.next(); lua.pop()) freeze(lua);
  if (!lua.pushMetatable(-1)) return;
  freeze(lua);
  lua.pop();
}
