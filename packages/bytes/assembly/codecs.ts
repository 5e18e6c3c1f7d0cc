// AssemblyScript: the loops of src/codecs/, whose kernels.ts describes the memory and whose lzf.ts the format.
// They count in addresses: where V8 checks bounds in code, each different offset in a load costs it a register.

export const INPUT = 32768;
export const OUTPUT = INPUT + 32768 + 64;
const LAST_SEEN = 131072;
const LAST_SEEN_BYTES = 4 * 65536;

const POLYNOMIAL = (u64(0x95ac9329) << 32) | u64(0xac4bc9b5);

/** Entry 256k + b is the CRC of the byte b followed by k zero bytes. */
export function fillCrcTable(): void {
  for (let byte = 0; byte < 256; byte++) {
    let crc = u64(byte);
    for (let zeros = 0; zeros < 16; zeros++) {
      for (let bit = 0; bit < 8; bit++) crc = (crc >> 1) ^ (POLYNOMIAL & (0 - (crc & 1)));
      store<u64>(zeros * 2048 + byte * 8, crc);
    }
  }
}

/** The CRC of four bytes followed by `zeros` zero bytes. */
function crcOfWord(word: u32, zeros: u32): u64 {
  const table = zeros * 2048;
  const a = load<u64>(table + 6144 + ((word << 3) & 2040));
  const b = load<u64>(table + 4096 + ((word >> 5) & 2040));
  const c = load<u64>(table + 2048 + ((word >> 13) & 2040));
  return a ^ b ^ (c ^ load<u64>(table + ((word >> 21) & 2040)));
}

/** Carries on the CRC that is at the start of the output. */
export function crc(length: i32): void {
  let crc = load<u64>(OUTPUT);
  let at = INPUT;
  for (; at + 16 <= INPUT + length; at += 16) {
    const second = load<u64>(at + 8);
    const first = load<u64>(at) ^ crc;
    crc = inline.always(crcOfWord(u32(second), 4)) ^ inline.always(crcOfWord(u32(second >> 32), 0));
    crc ^= inline.always(crcOfWord(u32(first), 12)) ^ inline.always(crcOfWord(u32(first >> 32), 8));
  }
  for (; at + 4 <= INPUT + length; at += 4)
    crc = (crc >> 32) ^ inline.always(crcOfWord(u32(crc) ^ load<u32>(at), 0));
  for (; at < INPUT + length; at++) crc = (crc >> 8) ^ load<u64>(((u32(crc) ^ load<u8>(at)) & 0xff) << 3);
  store<u64>(OUTPUT, crc);
}

/** Returns how many bytes the input makes, or -1 if it is wrong or makes over `most`. */
export function expand(length: i32, most: i32): i32 {
  const end = INPUT + length;
  const limit = OUTPUT + most;
  let next = INPUT;
  let out = OUTPUT;
  while (next < end && out < limit) {
    const item = load<i32>(next);
    const control = item & 0xff;
    if (control < 32) {
      v128.store(out, v128.load(next + 1));
      if (control >= 16) v128.store(out + 16, v128.load(next + 17));
      next += control + 2;
      out += control + 1;
      continue;
    }
    let count = (control >> 5) + 2;
    let low = item >> 8;
    next += 2;
    if (count === 9) {
      count += low & 0xff;
      low >>= 8;
      next++;
    }
    const distance = (((control & 31) << 8) | (low & 0xff)) + 1;
    if (out - distance < OUTPUT) return -1;
    const after = out + count;
    v128.store(out, v128.load(out - distance));
    if (count > 16 || count > distance) {
      // Each step gets right only the bytes that were there before it, and a short period doubles.
      let period = distance;
      for (out += min(period, 16); out < after; out += min(period, 16)) {
        if (period < 16) period <<= 1;
        v128.store(out, v128.load(out - period));
      }
    }
    out = after;
  }
  return next === end && out <= limit ? out - OUTPUT : -1;
}

let nextOrigin = 0;

/** Where the hash of the three low bytes was last seen. */
function slotOf(word: u32): u32 {
  const hash = (word << 8) - ((word >> 8) & 0xff) * 1279 - ((word >> 16) & 0xff) * 5;
  return LAST_SEEN + ((hash & 0xffff) << 2);
}

function writeLiterals(from: i32, count: i32, out: i32): i32 {
  store<u8>(out, count - 1);
  v128.store(out + 1, v128.load(from));
  if (count > 16) v128.store(out + 17, v128.load(from + 16));
  return out + 1 + count;
}

/** Returns how many bytes it made, or 0 if it gave up. The input has at least three bytes. */
export function compress(size: i32, budget: i32): i32 {
  if (nextOrigin > 0x3fffffff) {
    memory.fill(LAST_SEEN, 0, LAST_SEEN_BYTES);
    nextOrigin = 0;
  }
  const shift = nextOrigin - INPUT;
  nextOrigin += size;
  const last = INPUT + size - 2;
  const limit = OUTPUT + budget;
  let out = OUTPUT;
  let literals = INPUT;
  let next = INPUT + 1;
  while (next < last) {
    const word = load<u64>(next);
    const slot = inline.always(slotOf(u32(word)));
    const earlier = load<i32>(slot) - shift;
    store<i32>(slot, next + shift);
    if (earlier > INPUT && next - earlier <= 8192) {
      let difference = load<u64>(earlier) ^ word;
      if ((u32(difference) & 0xffffff) === 0) {
        if (next > literals) out = inline.always(writeLiterals(literals, next - literals, out));
        if (out + 4 >= limit) return 0;
        let length = 0;
        while (difference === 0 && length < 264) {
          length += 8;
          difference = load<u64>(earlier + length) ^ load<u64>(next + length);
        }
        length += i32(ctz(difference)) >> 3;
        // Redis stops two bytes short of the end, except that it always tries for 3 bytes, or for 19 given 17.
        const room = last - next;
        if (length > room || length > 264) length = min(length, min(max(room, room > 16 ? 19 : 3), 264));
        const back = next - earlier - 1;
        if (length < 9) {
          store<u32>(out, ((length - 2) << 5) | (back >> 8) | (back << 8));
          out += 2;
        } else {
          store<u32>(out, 0xe0 | (back >> 8) | ((length - 9) << 8) | (back << 16));
          out += 3;
        }
        next += length;
        literals = next;
        if (next < last) {
          const tail = load<u32>(next - 2);
          store<i32>(inline.always(slotOf(tail)), next - 2 + shift);
          store<i32>(inline.always(slotOf(tail >> 8)), next - 1 + shift);
        }
        continue;
      }
    }
    if (++next - literals === 32) {
      out = inline.always(writeLiterals(literals, 32, out));
      if (out > limit) return 0;
      literals = next;
    }
  }
  if (out + next - literals + 4 > limit) return 0;
  for (const end = last + 2; literals < end; literals += 32)
    out = inline.always(writeLiterals(literals, min(32, end - literals), out));
  return out - OUTPUT;
}
