import { type Lua, LuaType, Name, NIL, toInt64, type Value } from '@russet/lua';
import { upToZeroByte } from '../../arguments';
import { failure } from '../../errors';
import type { Client } from '../../runtime/client';
import { stopwatch } from '../../time/stopwatch';
import { ERR, OK, OK_TEXT, readError, type ScriptError, trimLineEnds } from './error-tables';
import { BUSY_THRESHOLD, HARD_TIME_LIMIT, MEMORY_LIMIT } from './settings';

/** Deeper than this, an error stands in for the table. That also ends cycles. */
const MAX_DEPTH = 1000;
const VALUES_BETWEEN_CHECKS = 256;

const [DOUBLE, BIG_NUMBER, VERBATIM, FORMAT, STRING, MAP, SET] = [
  'double',
  'big_number',
  'verbatim_string',
  'format',
  'string',
  'map',
  'set',
].map((text) => new Name(text));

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

  /** Throws `CommandError` if it is too large. */
  write(value: Value, depth: number): void {
    const { values } = this.lua;
    const { reply } = this.client;
    if (++this.written % VALUES_BETWEEN_CHECKS === 0) this.checkLimits();
    const type = values.type(value);
    if (type === LuaType.string) reply.bulk(values.bytes(value));
    else if (type === LuaType.number) reply.integer(toInt64(values.number(value)));
    else if (type === LuaType.table) this.table(value, depth + 1);
    else if (type !== LuaType.boolean) reply.null();
    else if (this.protocol === 3) reply.boolean(values.isTruthy(value));
    else if (values.isTruthy(value)) reply.integer(1);
    else reply.null();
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

  private table(value: Value, depth: number): void {
    const table = this.lua.values.payload(value);
    if (depth > MAX_DEPTH) this.client.replyError('ERR reached lua stack limit');
    else if (!this.lua.values.hasNodes(table)) this.array(table, depth);
    else if (this.field(table, ERR, LuaType.string) !== NIL) this.error(value);
    else if (!this.status(table) && !this.resp3Table(table, depth)) this.array(table, depth);
  }

  /** `NIL` unless the field has that type. */
  private field(table: number, name: Name, type: number): Value {
    const { lua } = this;
    const field = lua.values.field(table, lua.intern(name));
    return lua.values.type(field) === type ? field : NIL;
  }

  private text(string: Value): string {
    return this.lua.values.bytes(string).latin1();
  }

  private error(table: Value): void {
    this.lua.pushValue(table);
    replyScriptError(this.client, readError(this.lua));
    this.lua.pop();
  }

  /** Writes a table such as `{ok = 'fine'}`, or returns false. */
  private status(table: number): boolean {
    const { lua } = this;
    const status = this.field(table, OK, LuaType.string);
    if (status === NIL) return false;
    if (lua.values.payload(status) === lua.intern(OK_TEXT)) this.client.reply.ok();
    else this.client.reply.status(upToZeroByte(this.text(status)));
    return true;
  }

  /** Writes a table such as `{double = 1.5}`, or returns false. */
  private resp3Table(table: number, depth: number): boolean {
    const { values } = this.lua;
    const { reply } = this.client;
    const double = this.field(table, DOUBLE, LuaType.number);
    const bigNumber = this.field(table, BIG_NUMBER, LuaType.string);
    const map = this.field(table, MAP, LuaType.table);
    const set = this.field(table, SET, LuaType.table);
    if (double !== NIL) reply.double(values.number(double));
    else if (bigNumber !== NIL) reply.bigNumber(this.text(bigNumber).replace(/[\r\n]/g, ' '));
    else if (this.verbatim(table)) return true;
    else if (map !== NIL) this.entries(values.payload(map), true, depth);
    else if (set !== NIL) this.entries(values.payload(set), false, depth);
    else return false;
    return true;
  }

  private verbatim(table: number): boolean {
    const verbatim = this.field(table, VERBATIM, LuaType.table);
    if (verbatim === NIL) return false;
    const parts = this.lua.values.payload(verbatim);
    const format = this.field(parts, FORMAT, LuaType.string);
    const string = this.field(parts, STRING, LuaType.string);
    if (format === NIL || string === NIL) return false;
    this.client.reply.verbatim(this.text(string), upToZeroByte(this.text(format)).padEnd(3).slice(0, 3));
    return true;
  }

  /** An array ends at its first nil. */
  private array(table: number, depth: number): void {
    const { values } = this.lua;
    let count = 0;
    while (values.type(values.element(table, count + 1)) !== LuaType.nil) count++;
    this.client.reply.array(count);
    for (let position = 1; position <= count; position++) this.write(values.element(table, position), depth);
  }

  /** A map, or without the values a set. */
  private entries(table: number, isMap: boolean, depth: number): void {
    const { values } = this.lua;
    const first = values.firstEntry(table);
    let count = 0;
    for (let entry = first; entry !== NIL; entry = values.nextEntry(table, entry)) count++;
    if (isMap) this.client.reply.map(count);
    else this.client.reply.set(count);
    for (let entry = first; entry !== NIL; entry = values.nextEntry(table, entry)) {
      this.write(values.keyOf(table, entry), depth);
      if (isMap) this.write(entry, depth);
    }
  }
}
