import type { HostFunction, Lua } from '../lua';

/** Adding 2^52 + 2^51 rounds to an integer, and leaves that in the low half of the double. */
function toBits(lua: Lua, argument: number): number {
  const value = lua.checkNumber(argument);
  if ((value | 0) === value) return value;
  lua.scratch.number.setFloat64(0, value + 6755399441055744);
  return lua.scratch.number.getInt32(4);
}

function operation(compute: (lua: Lua, first: number) => number): HostFunction {
  return (lua) => {
    lua.pushNumber(compute(lua, toBits(lua, 1)) | 0);
    return 1;
  };
}

function fold(combine: (a: number, b: number) => number): HostFunction {
  return operation((lua, first) => {
    let bits = first;
    for (let argument = lua.size; argument > 1; argument--) bits = combine(bits, toBits(lua, argument));
    return bits;
  });
}

function shift(move: (bits: number, count: number) => number): HostFunction {
  return operation((lua, bits) => move(bits, toBits(lua, 2)));
}

/** A negative count of digits asks for upper case. */
function toHex(lua: Lua): number {
  const digits = (toBits(lua, 1) >>> 0).toString(16).padStart(8, '0');
  const count = lua.size < 2 ? 8 : toBits(lua, 2);
  const text = digits.slice(Math.max(8 - Math.abs(count), 0));
  lua.pushText(count < 0 ? text.toUpperCase() : text);
  return 1;
}

export function openBit(lua: Lua): void {
  lua.pushTable();
  lua.setMembers({
    tobit: operation((_, bits) => bits),
    bnot: operation((_, bits) => ~bits),
    band: fold((a, b) => a & b),
    bor: fold((a, b) => a | b),
    bxor: fold((a, b) => a ^ b),
    lshift: shift((bits, count) => bits << count),
    rshift: shift((bits, count) => bits >>> count),
    arshift: shift((bits, count) => bits >> count),
    rol: shift((bits, count) => (bits << count) | (bits >>> -count)),
    ror: shift((bits, count) => (bits >>> count) | (bits << -count)),
    bswap: operation((_, b) => (b << 24) | ((b & 0xff00) << 8) | ((b >>> 8) & 0xff00) | (b >>> 24)),
    tohex: toHex,
  });
  lua.setGlobal('bit');
}
