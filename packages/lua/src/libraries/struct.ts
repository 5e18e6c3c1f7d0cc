import type { Lua } from '../lua';
import { toUint64 } from './integers';

const SIZES: Readonly<Record<string, number>> = {
  b: 1,
  B: 1,
  h: 2,
  H: 2,
  l: 8,
  L: 8,
  T: 8,
  f: 4,
  d: 8,
  x: 1,
};
const MAX_INTEGER_SIZE = 32;
const MAX_ALIGNMENT = 8;

/** Walks a format such as `>!4 H i3 c0`, with the sizes of x86-64. */
class Format {
  kind = '';
  size = 0;
  littleEndian = true;
  private alignment = 1;
  private at = 0;
  private readonly text: string;

  constructor(private readonly lua: Lua) {
    [this.text] = lua.checkBytes(1).latin1().split('\0', 1);
  }

  /** Moves to the next field, obeying the settings on the way. */
  next(): boolean {
    while (this.at < this.text.length) {
      this.kind = this.text[this.at++];
      if (this.kind === '<' || this.kind === '>') this.littleEndian = this.kind === '<';
      else if (this.kind === '!') this.setAlignment(this.count(MAX_ALIGNMENT));
      else if (this.kind !== ' ') {
        this.size = this.readSize();
        return true;
      }
    }
    return false;
  }

  /** The bytes to skip so that the field is aligned. */
  paddingAt(offset: number): number {
    if (this.size === 0 || this.kind === 'c') return 0;
    const mask = Math.min(this.size, this.alignment) - 1;
    return (mask + 1 - (offset & mask)) & mask;
  }

  private readSize(): number {
    if (this.kind === 's') return 0;
    if (this.kind === 'c') return this.count(1);
    if (this.kind !== 'i' && this.kind !== 'I') {
      return SIZES[this.kind] ?? this.lua.failArgument(1, `invalid format option '${this.kind}'`);
    }
    const size = this.count(4);
    if (size > MAX_INTEGER_SIZE) {
      this.lua.fail(`integral size ${size} is larger than limit of ${MAX_INTEGER_SIZE}`);
    }
    return size;
  }

  private setAlignment(alignment: number): void {
    if (alignment === 0 || (alignment & (alignment - 1)) !== 0) {
      this.lua.fail(`alignment ${alignment} is not a power of 2`);
    }
    this.alignment = alignment;
  }

  private count(fallback: number): number {
    const start = this.at;
    while (this.text[this.at] >= '0' && this.text[this.at] <= '9') this.at++;
    const count = this.at === start ? fallback : Number(this.text.slice(start, this.at));
    return count < 2 ** 31 ? count : this.lua.fail('integral size overflow');
  }
}

function packNumber(lua: Lua, { kind, size, littleEndian }: Format, value: number): void {
  const at = lua.scratch.extend(size);
  const field = new DataView(lua.vm.bytes.buffer, at, size);
  if (kind === 'f') field.setFloat32(0, value, littleEndian);
  else if (kind === 'd') field.setFloat64(0, value, littleEndian);
  else {
    for (let i = 0, bits = toUint64(value); i < size; i++, bits >>= 8n) {
      field.setUint8(littleEndian ? i : size - 1 - i, Number(bits & 0xffn));
    }
  }
}

function packString(lua: Lua, { kind, size }: Format, argument: number): void {
  const { start, length } = lua.checkBytes(argument);
  if (length < size) lua.failArgument(argument + 1, 'string too short');
  lua.scratch.copy(start, size || length);
  if (kind === 's') lua.scratch.byte(0);
}

function pack(lua: Lua): number {
  const format = new Format(lua);
  const output = lua.scratch.clear();
  // Redis names the first missing argument as nil.
  lua.pushNil();
  for (let argument = 2; format.next(); ) {
    for (let padding = format.paddingAt(output.length); padding > 0; padding--) output.byte(0);
    if (format.kind === 'x') output.byte(0);
    else if (format.kind === 'c' || format.kind === 's') packString(lua, format, argument++);
    else packNumber(lua, format, lua.checkNumber(argument++));
  }
  lua.pushScratch();
  return 1;
}

function unpackNumber({ kind, size, littleEndian }: Format, field: DataView): number {
  if (kind === 'f') return field.getFloat32(0, littleEndian);
  if (kind === 'd') return field.getFloat64(0, littleEndian);
  let bits = 0n;
  for (let i = 0; i < size; i++)
    bits = (bits << 8n) | BigInt(field.getUint8(littleEndian ? size - 1 - i : i));
  const isSigned = kind === kind.toLowerCase();
  return Number((isSigned ? BigInt.asIntN : BigInt.asUintN)(Math.min(size * 8, 64), bits));
}

/** `c0` takes its length from the value before it, and stands in that value's place. */
function popLength(lua: Lua, resultCount: number): number {
  if (resultCount === 0 || !lua.isNumeric(-1)) lua.fail("format 'c0' needs a previous size");
  const length = Math.trunc(lua.number(-1));
  lua.pop();
  return length;
}

function unpack(lua: Lua): number {
  const format = new Format(lua);
  const { start, length } = lua.checkBytes(2);
  let offset = lua.checkInteger(3, 1) - 1;
  if (offset === -1) lua.failArgument(3, 'offset must be 1 or greater');
  const argumentCount = lua.size;
  while (format.next()) {
    const { kind } = format;
    offset += format.paddingAt(offset);
    let size = kind === 'c' && format.size === 0 ? popLength(lua, lua.size - argumentCount) : format.size;
    if (!(offset >= 0 && size >= 0 && offset + size <= length)) lua.failArgument(2, 'data string too short');
    lua.needRoom(2, 'too many results');
    const at = start + offset;
    if (kind === 's') {
      size = lua.vm.bytes.indexOf(0, at) - at + 1;
      if (offset + size > length) lua.fail('unfinished string in data');
      lua.pushString(at, size - 1);
    } else if (kind === 'c') lua.pushString(at, size);
    else if (kind !== 'x') lua.pushNumber(unpackNumber(format, new DataView(lua.vm.bytes.buffer, at, size)));
    offset += size;
  }
  lua.pushNumber(offset + 1);
  return lua.size - argumentCount;
}

function size(lua: Lua): number {
  const format = new Format(lua);
  let total = 0;
  while (format.next()) {
    if (format.kind === 's') lua.failArgument(1, "option 's' has no fixed size");
    if (format.kind === 'c' && format.size === 0) lua.failArgument(1, "option 'c0' has no fixed size");
    total += format.paddingAt(total) + format.size;
  }
  lua.pushNumber(total);
  return 1;
}

export function openStruct(lua: Lua): void {
  lua.pushTable();
  lua.setMembers({ pack, unpack, size });
  lua.setGlobal('struct');
}
