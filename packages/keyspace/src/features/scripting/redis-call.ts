import {
  MAX_DOUBLE_TEXT_LENGTH,
  Slice,
  wholeDouble,
  writeDecimal,
  writeDouble,
} from '@russet/bytes/internals';
import { type Lua, LuaType, VALUE_SIZE } from '@russet/lua';
import { type Command, Flag } from '../../catalog/command';
import { type CommandError, failure } from '../../errors';
import { Stage } from '../../runtime/admission';
import { execute } from '../../runtime/dispatch';
import { pushError, raiseError } from './error-tables';
import type { Executor } from './executor';
import { callRefusal, refusalAt } from './permissions';
import { ReplyReader } from './reply-to-lua';

const UNKNOWN_COMMAND = failure('Unknown Redis command called from script');
const WRONG_COUNT = failure('Wrong number of args calling Redis command from script');
const REPLY_TOO_LARGE = failure("The command's reply is too large for a script");

/** Lists of up to this many arguments are reused. */
const KEPT_ARGUMENTS = 64;
/** The most that the tag of a Lua string holds. */
const MAX_TAG = 255;

/** Arguments that point at Lua's own strings, and at `numbers` for those that had to be written out. */
class ArgumentList {
  readonly slices: Slice[];
  private readonly numbers: Uint8Array;

  constructor(count: number) {
    this.slices = Array.from({ length: count }, () => new Slice());
    this.numbers = new Uint8Array(count * MAX_DOUBLE_TEXT_LENGTH);
  }

  /** Returns what is wrong with them, if anything. */
  read(lua: Lua): string | undefined {
    const { slices, numbers } = this;
    const { values } = lua;
    let total = 0;
    for (let i = 0, argument = lua.at(1); i < slices.length; i++, argument += VALUE_SIZE) {
      const type = values.type(argument);
      if (type === LuaType.string) {
        total += values.bytes(argument, slices[i]).length;
      } else if (type === LuaType.number) {
        const start = i * MAX_DOUBLE_TEXT_LENGTH;
        const value = values.number(argument);
        const whole = wholeDouble(value);
        const end =
          whole === undefined ? writeDouble(numbers, start, value) : writeDecimal(numbers, start, whole);
        slices[i].point(numbers, start, end);
      } else return 'Lua redis lib command arguments must be strings or integers';
    }
    lua.vm.charge(total);
    // One string can be passed thousands of times.
    return total > lua.vm.memoryLimit ? "The command's arguments exceed lua-memory-limit" : undefined;
  }
}

/**
 * Runs the commands of one VM. A command writes plain RESP, which becomes a Lua value only afterwards:
 * so the VM stands still while its strings are in use, and its errors never cut a command short.
 */
export class CommandCaller {
  private readonly lists: (ArgumentList | undefined)[] = new Array(KEPT_ARGUMENTS + 1).fill(undefined);
  private readonly reader: ReplyReader;
  /** The commands whose names have been tagged, by tag. */
  private readonly tagged: (Command | undefined)[] = [undefined];

  constructor(
    private readonly lua: Lua,
    private readonly executor: Executor,
  ) {
    this.reader = new ReplyReader(lua);
  }

  /** Pushes the reply, and says whether it is an error. */
  call(): boolean {
    const { lua, executor } = this;
    const { client } = executor;
    const { reply } = client;

    const args = this.readArguments();
    if (args === undefined) return true;
    const command = this.resolve(args);
    if (command === undefined) return this.refuse(command, UNKNOWN_COMMAND);
    const refusal = client.fitsArity(command, args.length)
      ? callRefusal(executor, command, args)
      : WRONG_COUNT;
    if (refusal !== undefined) return this.refuse(command, refusal);
    if (!executor.hasWritten && command.is(Flag.Write)) executor.beginWriting();
    reply.clear();
    execute(client, command, args);
    // Only now may the collector have the arguments.
    lua.pop(args.length);
    const { overflowed } = reply;
    reply.overflowed = false;
    executor.noteCall();
    return overflowed ? this.refuse(undefined, REPLY_TOO_LARGE) : this.reader.push(reply.bytes);
  }

  /** `redis.acl_check_cmd`. */
  checkAcl(): number {
    const { lua } = this;
    const { client } = this.executor;
    const args = this.readArguments() ?? lua.raise();
    const command = client.resolve(args);
    if (command === undefined) raiseError(lua, 'Invalid command passed to redis.acl_check_cmd()');
    if (!client.fitsArity(command, args.length))
      raiseError(lua, 'Wrong number of args for redis.acl_check_cmd()');
    const attempt = { client, command, args, flags: command.flags, isProbe: true };
    lua.pushBoolean(refusalAt(Stage.Acl, attempt) === undefined);
    return 1;
  }

  /** A name is mostly a constant of the script, so it is looked up once, and its string tagged. */
  private resolve(args: Slice[]): Command | undefined {
    const { values } = this.lua;
    const name = this.lua.at(1);
    const isString = values.type(name) === LuaType.string;
    return this.tagged[isString ? values.tag(name) : 0] ?? this.lookUp(args, isString);
  }

  private lookUp(args: Slice[], canTag: boolean): Command | undefined {
    const { lua, tagged } = this;
    const { client } = this.executor;
    const command = client.resolve(args);
    // While a file is replayed, a name may mean a command that is not offered otherwise.
    if (command === undefined || !canTag || client.core.isReplaying) return command;
    if (command.parent !== undefined || command.subcommands.length > 0) return command;
    if (!tagged.includes(command) && tagged.length <= MAX_TAG) tagged.push(command);
    lua.values.setTag(lua.at(1), Math.max(tagged.indexOf(command), 0));
    return command;
  }

  /** If they are wrong, it pushes an error instead. */
  private readArguments(): Slice[] | undefined {
    const { lua, lists } = this;
    const count = lua.size;
    if (count === 0) {
      pushError(lua, 'ERR Please specify at least one argument for this redis lib call');
      return undefined;
    }
    if (count <= KEPT_ARGUMENTS) lists[count] ??= new ArgumentList(count);
    const list = lists[count] ?? new ArgumentList(count);
    const fault = list.read(lua);
    if (fault === undefined) return list.slices;
    pushError(lua, `ERR ${fault}`);
    return undefined;
  }

  private refuse(command: Command | undefined, { message }: CommandError): true {
    const { stats } = this.executor.client.core;
    if (command !== undefined) stats.of(command).rejected++;
    stats.countError(message);
    pushError(this.lua, message, true);
    return true;
  }
}
