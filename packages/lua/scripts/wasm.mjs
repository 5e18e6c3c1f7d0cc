// Just enough of the WebAssembly binary format to edit a module. Bytes are plain arrays.

export const Section = { import: 2, memory: 5, global: 6, export: 7, element: 9, code: 10 };

export const Op = {
  loop: 0x03,
  if: 0x04,
  end: 0x0b,
  return: 0x0f,
  call: 0x10,
  localGet: 0x20,
  globalGet: 0x23,
  globalSet: 0x24,
  load8: 0x2d,
  const: 0x41,
  eqz: 0x45,
  greater: 0x4a,
  add: 0x6a,
  sub: 0x6b,
  and: 0x71,
  shiftRight: 0x76,
  saturatingTruncate: [0xfc, 0x02],
};

export const NO_RESULT = 0x40;
export const I32 = 0x7f;
export const FUNCTION_KIND = 0;

const HEADER_LENGTH = 8;

export class Reader {
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  get done() {
    return this.at >= this.bytes.length;
  }

  byte() {
    return this.bytes[this.at++];
  }

  take(length) {
    this.at += length;
    return this.bytes.slice(this.at - length, this.at);
  }

  /** An unsigned LEB128. Signed ones have the same extent, so this also skips those. */
  integer() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  sized() {
    return this.take(this.integer());
  }

  vector(readItem) {
    return Array.from({ length: this.integer() }, (_, index) => readItem(index));
  }
}

export function unsigned(value) {
  return value < 128 ? [value] : [(value & 127) | 128, ...unsigned(value >>> 7)];
}

/** `i32.const` of a value that is not negative. */
export function constant(value) {
  const signed = (rest) => (rest < 64 ? [rest] : [(rest & 127) | 128, ...signed(rest >>> 7)]);
  return [Op.const, ...signed(value)];
}

export const sized = (bytes) => unsigned(bytes.length).concat(bytes);
export const vector = (items) => unsigned(items.length).concat(items.flat());
export const name = (text) => sized([...Buffer.from(text)]);

export function appendToVector(bytes, items) {
  const reader = new Reader(bytes);
  return unsigned(reader.integer() + items.length).concat(bytes.slice(reader.at), items.flat());
}

/** Passes each section whose id is a key of `editors` through that function. */
export function editSections(module, editors) {
  const reader = new Reader([...module]);
  const parts = [reader.take(HEADER_LENGTH)];
  while (!reader.done) {
    const id = reader.byte();
    const content = reader.sized();
    parts.push([id], sized(editors[id]?.(content) ?? content));
  }
  return Buffer.from(parts.flat());
}

/** Splits code into instructions, each an array of its bytes. It knows WebAssembly 1.0. */
export function instructionsOf(code) {
  const reader = new Reader(code);
  const instructions = [];
  while (!reader.done) {
    const start = reader.at;
    skipOperands(reader, reader.byte());
    instructions.push(code.slice(start, reader.at));
  }
  return instructions;
}

function skipOperands(reader, op) {
  const within = (first, last) => op >= first && op <= last;
  const isBranchTable = op === 0x0e;
  const isIndirectCallOrAccess = op === 0x11 || within(0x28, 0x3e);
  const isBlockOrJump = within(0x02, 0x04) || within(0x0c, 0x0d) || op === Op.call;
  const isVariableOrInteger = within(0x20, 0x24) || within(0x3f, 0x42);
  const isFloat = within(0x43, 0x44);
  const isSaturatingTruncate = op === Op.saturatingTruncate[0];

  if (isBranchTable) reader.vector(() => reader.integer());
  if (isIndirectCallOrAccess) reader.integer();
  if (isBranchTable || isIndirectCallOrAccess || isBlockOrJump || isVariableOrInteger) reader.integer();
  if (isSaturatingTruncate) reader.byte();
  if (isFloat) reader.take(op === 0x43 ? 4 : 8);
}
