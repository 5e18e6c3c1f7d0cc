import type { Slice } from '@russet/bytes';
import { type Limits, type Lua, LuaAbort, LuaTimeout, Name, type Outcome, type Sandbox } from '@russet/lua';
import { Marker } from '@russet/resp';
import { copyArguments } from '../../arguments';
import { type Command, Flag } from '../../catalog/command';
import { stackOf } from '../../config/user-data';
import { CommandError } from '../../errors';
import { type Attempt, Stage } from '../../runtime/admission';
import { Client } from '../../runtime/client';
import type { Core } from '../../runtime/core';
import { FeedTarget } from '../../runtime/feed';
import { recordCall } from '../../runtime/timing';
import { stopwatch } from '../../time/stopwatch';
import { type Cancel, realTimers } from '../../time/timers';
import { readError, type ScriptError } from './error-tables';
import { ResultWriter, replyScriptError } from './lua-to-reply';
import { type Machine, TIMED_OUT } from './machine';
import { scriptRefusal } from './permissions';
import { ScriptSettings } from './settings';
import { ScriptFlag } from './shebang';

export type ProgramKind = 'script' | 'function';

/** A script or a library's function. */
export interface Program {
  readonly kind: ProgramKind;
  readonly name: string;
  readonly flags: number;
  readonly machine: Machine;
  /** Pushes its Lua function, in the sandbox that it returns. */
  push(): Sandbox;
}

/** A program that has run past the busy threshold, and now takes turns with the event loop. */
export interface BusyRun {
  readonly program: Program;
  readonly sandbox: Sandbox;
  readonly command: Command;
  readonly args: Slice[];
  readonly startedAt: number;
  isKilled: boolean;
  cancelTurn: Cancel;
}

const TURN_MS = 10;
const FIRST_KEY = 3;
const KEYS = new Name('KEYS');
const ARGV = new Name('ARGV');
/** A VM's memory cannot shrink. Scripts leave no state in theirs, so past this size it is replaced. */
const RESTING_MEMORY = 64 * 1024 * 1024;
const PAGE_BYTES = 64 * 1024;

export function busyError(kind: ProgramKind): CommandError {
  return new CommandError(
    `BUSY Redis is busy running a script. You can only call ${kind.toUpperCase()} KILL or SHUTDOWN NOSAVE.`,
  );
}

/** Runs one script or function at a time. */
export class Executor {
  /** The client that `redis.call` acts as. */
  readonly client: Client;
  /** These describe the program that is running. */
  caller: Client;
  flags = 0;
  isReadOnly = false;
  hasWritten = false;
  /** Its declared keys, if it has the flag `allow-key-locking`. */
  lockedKeys: Slice[] | undefined = undefined;
  busy: BusyRun | undefined = undefined;
  /** Set by DEBUG. */
  allowsEveryCommand = false;
  private sandbox: Sandbox | undefined = undefined;
  private readonly settings: ScriptSettings;
  private readonly limits: Limits = { mayPause: false, budget: Infinity, overtime: Infinity };

  constructor(private readonly core: Core) {
    this.client = new Client(core, 'script');
    this.caller = this.client;
    this.settings = core.use(ScriptSettings);
    core.hooks.closed.listen(() => this.busy?.cancelTurn());
  }

  /** `args` are those of EVAL or FCALL, with a checked count of keys. */
  run(caller: Client, program: Program, args: Slice[], keyCount: number): void {
    const refusal = scriptRefusal(caller, args, program.flags);
    if (refusal !== undefined) throw refusal;
    const command = caller.command as Command;
    const sandbox = program.push();
    this.sandbox = sandbox;
    this.begin(caller, command, program);
    const locksKeys = program.flags & ScriptFlag.KeyLocking;
    this.lockedKeys = locksKeys ? copyArguments(args.slice(FIRST_KEY, FIRST_KEY + keyCount)) : undefined;
    const ending = this.step(sandbox, program, args, keyCount);
    if (ending !== 'paused') this.end(command, program, sandbox, ending);
    else this.becomeBusy(command, program, sandbox, args);
  }

  /** Nothing can undo a write, so from its first one a script runs to its end. */
  beginWriting(): void {
    this.hasWritten = true;
    this.sandbox?.liftLimits();
  }

  /** Counts the command that the program has just called against its time. It may end the run. */
  noteCall(): void {
    this.sandbox?.noteTime(this.client.commandMicroseconds / 1000);
  }

  kill(kind: ProgramKind): void {
    const { busy } = this;
    if (busy === undefined) throw new CommandError('NOTBUSY No scripts in execution right now.');
    if (this.hasWritten) {
      throw new CommandError(
        'UNKILLABLE Sorry the script already executed write commands against the dataset. You can either wait the script termination or kill the server in a hard way using the SHUTDOWN NOSAVE command.',
      );
    }
    if (busy.program.kind !== kind) throw busyError(busy.program.kind);
    busy.isKilled = true;
  }

  private begin(caller: Client, command: Command, { flags }: Program): void {
    const { client, limits, settings } = this;
    this.caller = caller;
    this.flags = flags;
    this.isReadOnly = command.is(Flag.ReadOnly) || (flags & ScriptFlag.NoWrites) !== 0;
    this.hasWritten = false;
    client.scriptCaller = caller;
    client.username = caller.username;
    client.db = caller.db;
    client.reply.protocol = 2;
    caller.propagateNothing();
    limits.mayPause = caller.canBlock && caller.replyMode === 'on';
    limits.budget = caller.isReplaying ? Infinity : settings.busyThreshold || Infinity;
    limits.overtime = settings.hardTimeLimit;
  }

  /** Starts the program, or without `args` resumes it. */
  private step(sandbox: Sandbox, { kind }: Program, args?: Slice[], keyCount = 0): Outcome | ScriptError {
    try {
      if (args === undefined) return sandbox.resume(this.limits);
      const { lua } = sandbox;
      pushList(lua, args, FIRST_KEY, FIRST_KEY + keyCount);
      if (kind === 'script') lua.setGlobal(KEYS);
      pushList(lua, args, FIRST_KEY + keyCount, args.length);
      if (kind === 'script') lua.setGlobal(ARGV);
      return sandbox.call(kind === 'script' ? 0 : 2, this.limits);
    } catch (error) {
      return { message: this.describe(error), isCounted: false };
    }
  }

  /** Nothing may be thrown on: a paused script continues from a timer, where no dispatcher would catch it. */
  private describe(error: unknown): string {
    if (error instanceof CommandError) return error.message;
    if (error instanceof LuaAbort) return `ERR ${error instanceof LuaTimeout ? TIMED_OUT : error.message}`;
    this.core.log('warning', `Internal error in a script: ${stackOf(this.core, error)}`);
    return `ERR internal error in a script: ${error}`;
  }

  private end(command: Command, program: Program, sandbox: Sandbox, ending: Outcome | ScriptError): void {
    const { caller, client, core } = this;
    const { reply } = caller;
    const mark = reply.length;
    try {
      this.reply(program, sandbox, ending);
    } catch (error) {
      reply.truncate(mark);
      caller.replyError(this.describe(error));
    } finally {
      const allowed = Math.min(sandbox.memoryLimit, program.kind === 'script' ? RESTING_MEMORY : Infinity);
      // The memory grows by whole pages, so it can end a little past a limit that it has kept to.
      if (sandbox.broken || sandbox.reservedMemory >= allowed + PAGE_BYTES) program.machine.discard();
      else sandbox.lua.pop(sandbox.lua.size);
      core.feed.targets = FeedTarget.All;
      client.reply.clear();
      client.scriptCaller = undefined;
      this.caller = client;
      this.sandbox = undefined;
    }
    if (reply.bytes[mark] === Marker.Error) core.stats.of(command).failed++;
  }

  private reply({ name }: Program, { lua, position }: Sandbox, ending: Outcome | ScriptError): void {
    if (ending === 'returned') {
      new ResultWriter(lua, this.caller, this.client.reply.protocol, !this.hasWritten).write(lua.at(-1), 0);
      return;
    }
    const { message, isCounted } = typeof ending === 'object' ? ending : readError(lua);
    const place = position === '' ? '' : ` script: ${name}, on ${position}.`;
    replyScriptError(this.caller, { message: message + place, isCounted });
  }

  /** The unit stays open, so the script is still one transaction and nothing expires or unblocks meanwhile. */
  private becomeBusy(command: Command, program: Program, sandbox: Sandbox, args: Slice[]): void {
    const { core, limits } = this;
    core.log(
      'warning',
      `Slow script detected: still in execution after ${limits.budget} milliseconds. You can try killing the script using the ${program.kind.toUpperCase()} KILL command. Script name is: ${program.name}.`,
    );
    const busy: BusyRun = {
      program,
      sandbox,
      command,
      args: copyArguments(args),
      startedAt: stopwatch() - limits.budget,
      isKilled: false,
      cancelTurn: realTimers.after(0, () => this.takeTurn(busy)),
    };
    this.busy = busy;
    limits.budget = TURN_MS;
    core.beginUnit();
    core.admission.set(Stage.BusyScript, ({ command }: Attempt) => {
      if (!command.is(Flag.AllowBusy)) throw busyError(program.kind);
    });
    this.caller.isUnfinished = true;
    this.caller.suspend();
  }

  private takeTurn(busy: BusyRun): void {
    const { core, caller } = this;
    const { program, sandbox, command } = busy;
    core.actFor(caller);
    const ending = busy.isKilled ? this.abandon(sandbox) : this.step(sandbox, program);
    if (ending === 'paused') {
      busy.cancelTurn = realTimers.after(0, () => this.takeTurn(busy));
    } else {
      this.end(command, program, sandbox, ending);
      caller.commandMicroseconds += (stopwatch() - caller.commandEndedAt) * 1000;
      caller.isUnfinished = false;
      recordCall(caller, command, busy.args);
      this.busy = undefined;
      core.admission.set(Stage.BusyScript, undefined);
      core.endUnit();
      caller.resume();
    }
    core.actFor(undefined);
    core.blocking.serveReady();
  }

  private abandon(sandbox: Sandbox): ScriptError {
    sandbox.abandon();
    this.core.log('notice', 'Lua script killed by user with SCRIPT KILL.');
    return { message: 'ERR Script killed by user with SCRIPT KILL...', isCounted: false };
  }
}

function pushList(lua: Lua, args: Slice[], start: number, end: number): void {
  lua.pushTable(end - start);
  for (let i = start; i < end; i++) {
    const argument = args[i];
    lua.setBytesElement(i - start + 1, argument.bytes, argument.start, argument.end);
  }
}
