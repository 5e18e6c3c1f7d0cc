import { formatGeneral } from '@russet/bytes/internals';
import { type Lua, MAX_NESTING } from '../../lua';
import { NIL, type Value, type Values } from '../../values';
import type { Pointer } from '../../vm/api';
import { LuaType } from '../../vm/layout';
import type { Scratch } from '../../vm/scratch';
import { ARRAY_MARK, readSetting, SETTINGS } from './settings';

const NOT_AN_ARRAY = -1;
/** A table with a key beyond this is an object, as when it is keyed by times in milliseconds. */
const MAX_POSITION = 2 ** 31 - 1;
const INVALID_AS_IS = 1;
const INVALID_AS_NULL = 2;

const [SPACE, SLASH, BACKSLASH, DELETE] = [0x20, 0x2f, 0x5c, 0x7f];

/** With so many digits, numbers are written as Lua itself writes them. */
const LUA_PRECISION = 14;
const MAX_NUMBER_LENGTH = 32;

const [QUOTE, COMMA, COLON, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Array.from(
  '",:[]{}',
  (mark) => mark.charCodeAt(0),
);

function isEscaped(byte: number): boolean {
  return byte < SPACE || byte === QUOTE || byte === SLASH || byte === BACKSLASH || byte === DELETE;
}

/** By byte, from the first use of each. */
const escapes: string[] = Object.assign([], { [SLASH]: '\\/', [DELETE]: '\\u007f' });

function escapeOf(byte: number): string {
  escapes[byte] ??= JSON.stringify(String.fromCharCode(byte)).slice(1, -1);
  return escapes[byte];
}

export function encode(lua: Lua): number {
  if (lua.size !== 1) lua.failArgument(1, 'expected 1 argument');
  new Encoder(lua).value(lua.at(1), 0);
  lua.pushScratch();
  return 1;
}

class Encoder {
  private readonly values: Values;
  private readonly output: Scratch;
  private readonly arrayMark: Pointer;
  private readonly maxDepth: number;
  private readonly precision: number;

  constructor(private readonly lua: Lua) {
    this.values = lua.values;
    this.arrayMark = lua.intern(ARRAY_MARK);
    this.output = lua.scratch.clear();
    this.maxDepth = Math.min(readSetting(lua, SETTINGS.encodeDepth), MAX_NESTING);
    this.precision = readSetting(lua, SETTINGS.precision);
  }

  /** Its frame and one more stand on JavaScript's stack for each level, so both do little else. */
  value(value: Value, depth: number): void {
    if (this.values.type(value) !== LuaType.table) {
      this.scalar(value);
      return;
    }
    const table = this.values.payload(value);
    const length = this.measure(table, depth + 1);
    if (length === NOT_AN_ARRAY) this.object(table, depth + 1);
    else this.array(table, depth + 1, length);
  }

  private scalar(value: Value): void {
    const { values, output } = this;
    const type = values.type(value);
    if (type === LuaType.string) this.string(value);
    else if (type === LuaType.number) this.number(values.number(value));
    else if (type === LuaType.boolean) output.text(values.isTruthy(value) ? 'true' : 'false');
    else if (type === LuaType.nil || type === LuaType.lightUserdata) output.text('null');
    else this.refuse(values.typeName(value), 'type not supported');
  }

  private string(value: Value): void {
    const { output } = this;
    const { vm } = this.lua;
    const { start, end } = this.values.bytes(value);
    vm.charge(end - start);
    output.byte(QUOTE);
    for (let at = start; at < end; at++) {
      const { bytes } = vm;
      const plainFrom = at;
      while (at < end && !isEscaped(bytes[at])) at++;
      output.copy(plainFrom, at - plainFrom);
      if (at < end) output.text(escapeOf(vm.bytes[at]));
    }
    output.byte(QUOTE);
  }

  private number(value: number): void {
    const { output } = this;
    if (!Number.isFinite(value)) this.invalidNumber(value);
    else if (this.precision !== LUA_PRECISION) output.text(formatGeneral(value, this.precision));
    else {
      const at = output.extend(MAX_NUMBER_LENGTH);
      output.length = this.lua.api.writeNumber(at, value) - output.start;
    }
  }

  private invalidNumber(value: number): void {
    const policy = readSetting(this.lua, SETTINGS.encodeInvalid);
    if (policy === INVALID_AS_NULL) this.output.text('null');
    else if (policy !== INVALID_AS_IS) this.refuse('number', 'must not be NaN or Inf');
    else if (Number.isNaN(value)) this.output.text('nan');
    else this.output.text(value < 0 ? '-inf' : 'inf');
  }

  private measure(table: Pointer, depth: number): number {
    const { lua } = this;
    if (depth > this.maxDepth) lua.fail(`Cannot serialise, excessive nesting (${depth})`);
    return this.isMarkedArray(table) ? lua.api.luaH_getn(table) : this.arrayLength(table);
  }

  private isMarkedArray(table: Pointer): boolean {
    const { values } = this;
    const metatable = values.metatable(table);
    return metatable !== 0 && values.isTruthy(values.field(metatable, this.arrayMark));
  }

  /** The highest key, if there are keys and all are positions. */
  private arrayLength(table: Pointer): number {
    const { values } = this;
    let count = 0;
    let highest = 0;
    for (
      let entry = values.firstEntry(table);
      entry !== NIL;
      entry = values.nextEntry(table, entry), count++
    ) {
      const position = values.positionOf(table, entry);
      if (position === 0 || position > MAX_POSITION) return NOT_AN_ARRAY;
      highest = Math.max(highest, position);
    }
    if (count === 0) return NOT_AN_ARRAY;
    if (highest === count || !this.isTooSparse(count, highest)) return highest;
    if (readSetting(this.lua, SETTINGS.sparseConvert) === 0) this.refuse('table', 'excessively sparse array');
    return NOT_AN_ARRAY;
  }

  private isTooSparse(count: number, highest: number): boolean {
    const ratio = readSetting(this.lua, SETTINGS.sparseRatio);
    return ratio > 0 && highest > count * ratio && highest > readSetting(this.lua, SETTINGS.sparseSafe);
  }

  private array(table: Pointer, depth: number, length: number): void {
    const { values, output } = this;
    output.byte(OPEN_ARRAY);
    for (let position = 1; position <= length; position++) {
      if (position > 1) output.byte(COMMA);
      this.lua.vm.charge(0);
      this.value(values.element(table, position), depth);
    }
    output.byte(CLOSE_ARRAY);
  }

  private object(table: Pointer, depth: number): void {
    const { values, output } = this;
    const first = values.firstEntry(table);
    output.byte(OPEN_OBJECT);
    for (let entry = first; entry !== NIL; entry = values.nextEntry(table, entry)) {
      if (entry !== first) output.byte(COMMA);
      this.key(values.keyOf(table, entry));
      output.byte(COLON);
      this.value(entry, depth);
    }
    output.byte(CLOSE_OBJECT);
  }

  private key(key: Value): void {
    const { values, output } = this;
    const type = values.type(key);
    if (type === LuaType.string) this.string(key);
    else if (type !== LuaType.number)
      this.refuse(values.typeName(key), 'table key must be a number or string');
    else {
      output.byte(QUOTE);
      this.number(values.number(key));
      output.byte(QUOTE);
    }
  }

  private refuse(typeName: string, reason: string): never {
    return this.lua.fail(`Cannot serialise ${typeName}: ${reason}`);
  }
}
