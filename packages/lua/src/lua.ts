import type { Slice } from '@russet/bytes';
import { LuaStack } from './stack';
import type { Value } from './values';
import type { Pointer } from './vm/api';
import { CLOSURE_FIRST_UPVALUE, FRAME_FUNCTION, LuaType, THREAD_FRAME, VALUE_SIZE } from './vm/layout';

/** Finds its arguments on the stack, pushes its results, and returns how many there are. */
export type HostFunction = (lua: Lua) => number;

export type Members = Readonly<Record<string, HostFunction | string | number>>;

/** How deep host functions follow nested data: well within JavaScript's stack, whose overflow costs the VM. */
export const MAX_NESTING = 2000;

export const READ_ONLY_TABLE = 'Attempt to modify a readonly table';

/** The stack, with what functions written in the host need: argument checks and errors in Lua's wording. */
export class Lua extends LuaStack {
  private readonly functions: HostFunction[] = [];

  /**
   * The host keeps `run` for the life of the VM, so push only a fixed set of functions. `code` is a C function that
   * takes the calls first, and passes on those that it cannot answer.
   */
  pushFunction(run: HostFunction, upvalueCount = 0, code = this.vm.callHostPointer): void {
    if (!this.functions.includes(run)) this.functions.push(run);
    this.pushNumber(this.functions.indexOf(run));
    this.api.lua_insert(this.thread, -1 - upvalueCount);
    this.api.lua_pushcclosure(this.thread, code, 1 + upvalueCount);
  }

  /** Runs the host function that `thread` is calling. */
  dispatch(thread: Pointer, id: number): number {
    this.thread = thread;
    return this.functions[id](this);
  }

  /** The first of the values that `pushFunction` popped into the running function. */
  get upvalue(): Value {
    return this.callee() + CLOSURE_FIRST_UPVALUE + VALUE_SIZE;
  }

  /** Adds to the table on top. */
  setMembers(members: Members): void {
    for (const [name, member] of Object.entries(members)) {
      if (typeof member === 'function') this.pushFunction(member);
      else if (typeof member === 'number') this.pushNumber(member);
      else this.pushText(member);
      this.setField(name);
    }
  }

  /** Raises an error that starts with the file and line of the caller, or at level 0 of the running function. */
  fail(message: string, level = 1): never {
    this.needRoom(2, 'error message');
    this.api.luaL_where(this.thread, level);
    this.pushText(message);
    this.api.lua_concat(this.thread, 2);
    return this.raise();
  }

  failArgument(argument: number, message: string): never {
    this.scratch.clear().text(`${message}\0`);
    return this.api.luaL_argerror(this.thread, argument, this.scratch.start);
  }

  /** `reserve`, or an error. */
  needRoom(count: number, purpose: string): void {
    if (this.reserve(count)) return;
    this.pop(Math.min(this.size, 4));
    this.fail(`stack overflow (${purpose})`);
  }

  checkNumber(argument: number): number {
    if (this.type(argument) === LuaType.number) return this.number(argument);
    return this.api.luaL_checknumber(this.thread, argument);
  }

  /** The argument without its fraction. With a fallback, it may be nil or missing. */
  checkInteger(argument: number, fallback?: number): number {
    if (fallback !== undefined && this.type(argument) <= LuaType.nil) return fallback;
    return Math.trunc(this.checkNumber(argument)) || 0;
  }

  /** As `bytes`. It charges for the work of reading them all. */
  checkBytes(argument: number): Slice {
    if (!this.isText(argument)) this.api.luaL_checklstring(this.thread, argument, 0);
    const bytes = this.bytes(argument);
    this.vm.charge(bytes.length);
    return bytes;
  }

  private callee(): Pointer {
    const { words } = this.vm;
    const frame = words[(this.thread + THREAD_FRAME) >> 2];
    return words[words[(frame + FRAME_FUNCTION) >> 2] >> 2];
  }
}
