import type { Slice } from '@russet/bytes';
import { type Limits, type Lua, LuaAbort, LuaTimeout, type Reference, Sandbox } from '@russet/lua';
import { failure } from '../../errors';
import type { Core } from '../../runtime/core';
import { stopwatch } from '../../time/stopwatch';
import { ScriptSettings } from './settings';
import { codeOf } from './shebang';

export const TIMED_OUT = 'Script ran past lua-hard-time-limit where it could not be paused';

/** A VM that is made when first needed, and again if it breaks or its memory limit changes. */
export class Machine {
  /** Counts the VMs given up. What is compiled remembers this and not its VM, which it would keep alive. */
  generation = 0;
  private current: Sandbox | undefined = undefined;
  private readonly settings: ScriptSettings;

  constructor(
    private readonly core: Core,
    private readonly setUp: (lua: Lua) => void,
  ) {
    this.settings = core.use(ScriptSettings);
  }

  /** Getting it may start a new generation. */
  get sandbox(): Sandbox {
    const { memoryLimit } = this.settings;
    if (this.current?.broken || this.current?.memoryLimit !== memoryLimit) this.discard();
    this.current ??= new Sandbox({
      now: stopwatch,
      seed: this.core.context.random.int32(),
      memoryLimit,
      setUp: this.setUp,
    });
    return this.current;
  }

  get usedMemory(): number {
    return this.current === undefined || this.current.broken ? 0 : this.current.usedMemory;
  }

  /** Gives the VM's memory back to the system. */
  discard(): void {
    this.current = undefined;
    this.generation++;
  }

  release(generation: number, reference: Reference): void {
    if (generation === this.generation && !this.current?.broken) this.current?.lua.release(reference);
  }

  /** Leaves the compiled source on the stack of the sandbox that it returns. */
  compile(source: Slice, name: string, errorPrefix: string): Sandbox {
    const { sandbox } = this;
    // A library from a file or a primary has been accepted already.
    const budget = this.core.isReplaying ? Infinity : this.settings.hardTimeLimit;
    const limits: Limits = { mayPause: false, budget, overtime: 0 };
    try {
      if (sandbox.compile(codeOf(source), name, limits)) return sandbox;
    } catch (error) {
      if (!(error instanceof LuaAbort)) throw error;
      throw failure(`${errorPrefix}: ${error instanceof LuaTimeout ? TIMED_OUT : error.message}`);
    }
    const cause = sandbox.lua.text(-1);
    sandbox.lua.pop();
    throw failure(`${errorPrefix}: ${cause}`);
  }
}
