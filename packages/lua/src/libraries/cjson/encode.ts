import { decimalLength, formatGeneral, writeDecimal } from '@russet/bytes/internals';
import { type Lua, MAX_NESTING } from '../../lua';
import { LuaType } from '../../vm/layout';
import type { Scratch } from '../../vm/scratch';
import { ARRAY_MARK, readSetting, SETTINGS } from './settings';

const NOT_AN_ARRAY = -1;
/** A table with a key beyond this is an object, as when it is keyed by times in milliseconds. */
const MAX_POSITION = 2 ** 31 - 1;
const INVALID_AS_IS = 1;
const INVALID_AS_NULL = 2;

/** For each byte, how it is written in a string, or '' if as it is. */
const ESCAPES = Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  if (character === '/') return '\\/';
  if (byte === 0x7f) return '\\u007f';
  return byte < 32 || '"\\'.includes(character) ? JSON.stringify(character).slice(1, -1) : '';
});

export function encode(lua: Lua): number {
  if (lua.size !== 1) lua.failArgument(1, 'expected 1 argument');
  new Encoder(lua).value(0);
  lua.pushScratch();
  return 1;
}

class Encoder {
  private readonly output: Scratch;
  private readonly maxDepth: number;
  private readonly precision: number;

  constructor(private readonly lua: Lua) {
    this.output = lua.scratch.clear();
    this.maxDepth = Math.min(readSetting(lua, SETTINGS.encodeDepth), MAX_NESTING);
    this.precision = readSetting(lua, SETTINGS.precision);
  }

  /** Appends the top value. */
  value(depth: number): void {
    const { lua, output } = this;
    const type = lua.type(-1);
    if (type === LuaType.string) this.string(-1);
    else if (type === LuaType.number) this.number(-1);
    else if (type === LuaType.table) this.table(depth + 1);
    else if (type === LuaType.boolean) output.text(lua.isTruthy(-1) ? 'true' : 'false');
    else if (type === LuaType.nil || type === LuaType.lightUserdata) output.text('null');
    else this.refuse(-1, 'type not supported');
  }

  private string(index: number): void {
    const { lua, output } = this;
    const { start, end } = lua.bytes(index);
    let plainFrom = start;
    output.text('"');
    for (let at = start; at < end; at++) {
      const escaped = ESCAPES[lua.vm.bytes[at]];
      if (escaped.length === 0) continue;
      output.copy(plainFrom, at - plainFrom);
      output.text(escaped);
      plainFrom = at + 1;
    }
    output.copy(plainFrom, end - plainFrom);
    output.text('"');
  }

  private number(index: number): void {
    const { lua, output } = this;
    const value = lua.number(index);
    if (!Number.isFinite(value)) this.invalidNumber(index, value);
    else if (Number.isSafeInteger(value) && decimalLength(value) <= this.precision && !Object.is(value, -0)) {
      const at = output.extend(decimalLength(value));
      writeDecimal(lua.vm.bytes, at, value);
    } else output.text(formatGeneral(value, this.precision));
  }

  private invalidNumber(index: number, value: number): void {
    const policy = readSetting(this.lua, SETTINGS.encodeInvalid);
    if (policy === INVALID_AS_NULL) this.output.text('null');
    else if (policy !== INVALID_AS_IS) this.refuse(index, 'must not be NaN or Inf');
    else if (Number.isNaN(value)) this.output.text('nan');
    else this.output.text(value < 0 ? '-inf' : 'inf');
  }

  private table(depth: number): void {
    const { lua } = this;
    if (depth > this.maxDepth || !lua.reserve(4)) lua.fail(`Cannot serialise, excessive nesting (${depth})`);
    const length = this.isMarkedArray() ? lua.length(-1) : this.arrayLength();
    if (length === NOT_AN_ARRAY) this.object(depth);
    else this.array(depth, length);
  }

  private isMarkedArray(): boolean {
    const { lua } = this;
    if (!lua.pushMetatable(-1)) return false;
    lua.pushField(-1, ARRAY_MARK);
    const marked = lua.isTruthy(-1);
    lua.pop(2);
    return marked;
  }

  /** The highest key, if there are keys and all are positions. */
  private arrayLength(): number {
    const { lua } = this;
    let count = 0;
    let highest = 0;
    for (lua.pushNil(); lua.next(); lua.pop(), count++) {
      const key = lua.type(-2) === LuaType.number ? lua.number(-2) : 0;
      if (key < 1 || key > MAX_POSITION || !Number.isInteger(key)) {
        lua.pop(2);
        return NOT_AN_ARRAY;
      }
      highest = Math.max(highest, key);
    }
    if (count === 0) return NOT_AN_ARRAY;
    if (highest === count || !this.isTooSparse(count, highest)) return highest;
    if (readSetting(lua, SETTINGS.sparseConvert) === 0) this.refuse(-1, 'excessively sparse array');
    return NOT_AN_ARRAY;
  }

  private isTooSparse(count: number, highest: number): boolean {
    const ratio = readSetting(this.lua, SETTINGS.sparseRatio);
    return ratio > 0 && highest > count * ratio && highest > readSetting(this.lua, SETTINGS.sparseSafe);
  }

  private array(depth: number, length: number): void {
    const { lua, output } = this;
    output.text('[');
    for (let position = 1; position <= length; position++, lua.pop()) {
      if (position > 1) output.text(',');
      lua.pushElement(-1, position);
      this.value(depth);
    }
    output.text(']');
  }

  private object(depth: number): void {
    const { lua, output } = this;
    output.text('{');
    lua.pushNil();
    for (let first = true; lua.next(); first = false, lua.pop()) {
      if (!first) output.text(',');
      this.key();
      output.text(':');
      this.value(depth);
    }
    output.text('}');
  }

  private key(): void {
    const type = this.lua.type(-2);
    if (type === LuaType.string) this.string(-2);
    else if (type !== LuaType.number) this.refuse(-2, 'table key must be a number or string');
    else {
      this.output.text('"');
      this.number(-2);
      this.output.text('"');
    }
  }

  private refuse(index: number, reason: string): never {
    return this.lua.fail(`Cannot serialise ${this.lua.typeName(index)}: ${reason}`);
  }
}
