import { type Lua, LuaType, toInt64 } from '@russet/lua';
import { failure } from '../../errors';
import type { Client } from '../../runtime/client';
import { stopwatch } from '../../time/stopwatch';
import { readError, type ScriptError, textUpToZero, trimLineEnds } from './error-tables';
import { BUSY_THRESHOLD, HARD_TIME_LIMIT, MEMORY_LIMIT } from './settings';

/** Deeper than this, an error stands in for the table. That also ends cycles. */
const MAX_DEPTH = 1000;
const VALUES_BETWEEN_CHECKS = 256;

const TOO_LARGE = failure("The script's reply exceeds lua-memory-limit");
const TOO_SLOW = failure("Writing the script's reply exceeded lua-hard-time-limit");

export function replyScriptError(client: Client, { message, isCounted }: ScriptError): void {
  const line = trimLineEnds(message);
  if (isCounted) client.reply.error(line);
  else client.replyError(line);
}

/** Writes a script's result as a reply. */
export class ResultWriter {
  private written = 0;
  private deadline = 0;
  private readonly mark: number;

  constructor(
    private readonly lua: Lua,
    private readonly client: Client,
    /** What the script chose with `redis.setresp`. */
    private readonly protocol: 2 | 3,
    /** False for a script that has written: an error would tell its caller that it had failed. */
    private readonly isLimited: boolean,
  ) {
    this.mark = client.reply.length;
  }

  /** Writes the top value and pops it. Throws `CommandError` if it is too large. */
  write(depth = 0): void {
    const { lua } = this;
    const { reply } = this.client;
    if (++this.written % VALUES_BETWEEN_CHECKS === 0) this.checkLimits();
    const type = lua.type(-1);
    if (type === LuaType.string) reply.bulk(lua.bytes(-1));
    else if (type === LuaType.number) reply.integer(toInt64(lua.number(-1)));
    else if (type === LuaType.table) this.table(depth + 1);
    else if (type !== LuaType.boolean) reply.null();
    else if (this.protocol === 3) reply.boolean(lua.isTruthy(-1));
    else if (lua.isTruthy(-1)) reply.integer(1);
    else reply.null();
    lua.pop();
  }

  /** A few tables that hold each other twice over can stand for any amount of output. */
  private checkLimits(): void {
    const { reply, core } = this.client;
    if (reply.overflowed) throw TOO_LARGE;
    if (!this.isLimited) return;
    if (reply.length - this.mark > core.config.get(MEMORY_LIMIT)) throw TOO_LARGE;
    if (core.config.get(BUSY_THRESHOLD) === 0) return;
    this.deadline ||= stopwatch() + core.config.get(HARD_TIME_LIMIT);
    if (stopwatch() > this.deadline) throw TOO_SLOW;
  }

  private table(depth: number): void {
    if (depth > MAX_DEPTH || !this.lua.reserve(6)) this.client.replyError('ERR reached lua stack limit');
    else if (!this.lua.hasNamedFields(-1) || !this.typedTable(depth)) this.array(depth);
  }

  /** Writes a table such as `{ok = 'fine'}`, or returns false. */
  private typedTable(depth: number): boolean {
    const { lua, client } = this;
    const { reply } = client;
    if (this.pushIf('err', LuaType.string)) {
      lua.pushCopy(-2);
      replyScriptError(client, readError(lua));
      lua.pop();
    } else if (this.pushIf('ok', LuaType.string)) this.status(textUpToZero(lua, -1));
    else if (this.pushIf('double', LuaType.number)) reply.double(lua.number(-1));
    else if (this.pushIf('big_number', LuaType.string)) reply.bigNumber(lua.text(-1).replace(/[\r\n]/g, ' '));
    else if (this.verbatim()) return true;
    else if (this.pushIf('map', LuaType.table)) this.map(depth);
    else if (this.pushIf('set', LuaType.table)) this.set(depth);
    else return false;
    lua.pop();
    return true;
  }

  private status(text: string): void {
    if (text === 'OK') this.client.reply.ok();
    else this.client.reply.status(text);
  }

  /** Pushes a field of the top table, if it has that type. */
  private pushIf(name: string, type: number): boolean {
    if (this.lua.pushField(-1, name) === type) return true;
    this.lua.pop();
    return false;
  }

  private verbatim(): boolean {
    const { lua } = this;
    if (!this.pushIf('verbatim_string', LuaType.table)) return false;
    const hasFormat = lua.pushField(-1, 'format') === LuaType.string;
    const isWhole = lua.pushField(-2, 'string') === LuaType.string && hasFormat;
    if (isWhole) this.client.reply.verbatim(lua.text(-1), textUpToZero(lua, -2).padEnd(3).slice(0, 3));
    lua.pop(3);
    return isWhole;
  }

  /** An array ends at its first nil. */
  private array(depth: number): void {
    const { lua } = this;
    let count = 0;
    for (; lua.pushElement(-1, count + 1) !== LuaType.nil; count++) lua.pop();
    lua.pop();
    this.client.reply.array(count);
    for (let position = 1; position <= count; position++) {
      lua.pushElement(-1, position);
      this.write(depth);
    }
  }

  private map(depth: number): void {
    this.client.reply.map(this.countEntries());
    for (this.lua.pushNil(); this.lua.next(); this.write(depth)) this.key(depth);
  }

  private set(depth: number): void {
    this.client.reply.set(this.countEntries());
    for (this.lua.pushNil(); this.lua.next(); this.lua.pop()) this.key(depth);
  }

  private key(depth: number): void {
    this.lua.pushCopy(-2);
    this.write(depth);
  }

  private countEntries(): number {
    let count = 0;
    for (this.lua.pushNil(); this.lua.next(); this.lua.pop()) count++;
    return count;
  }
}
