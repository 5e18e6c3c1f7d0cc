// Just enough of the WebAssembly binary format to edit a module. Bytes are plain arrays.

export const Section = {
  type: 1,
  import: 2,
  function: 3,
  memory: 5,
  global: 6,
  export: 7,
  element: 9,
  code: 10,
  data: 11,
};

export const Op = {
  loop: 0x03,
  if: 0x04,
  end: 0x0b,
  branch: 0x0c,
  return: 0x0f,
  call: 0x10,
  callIndirect: 0x11,
  localGet: 0x20,
  localSet: 0x21,
  globalGet: 0x23,
  globalSet: 0x24,
  load8: 0x2d,
  store: 0x36,
  const: 0x41,
  greater: 0x4a,
  atMost: 0x4c,
  add: 0x6a,
  sub: 0x6b,
  and: 0x71,
  shiftRight: 0x76,
  saturatingTruncate: [0xfc, 0x02],
};

export const NO_RESULT = 0x40;
export const I32 = 0x7f;
export const Kind = { function: 0, table: 1, memory: 2, global: 3 };

const HEADER_LENGTH = 8;
/** Of `memory.copy` and `memory.fill`, by their second byte. */
const MEMORY_OPERANDS = { 10: 2, 11: 1 };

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

  name() {
    return String.fromCharCode(...this.sized());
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

export const readVector = (bytes, readItem) => {
  const reader = new Reader(bytes);
  return reader.vector((index) => readItem(reader, index));
};

export function appendToVector(bytes, items) {
  const reader = new Reader(bytes);
  return unsigned(reader.integer() + items.length).concat(bytes.slice(reader.at), items.flat());
}

/** The content of each section, by id. */
export function sectionsOf(module) {
  const reader = new Reader([...module.subarray(HEADER_LENGTH)]);
  const sections = new Map();
  while (!reader.done) sections.set(reader.byte(), reader.sized());
  return sections;
}

/** Passes each section whose id is a key of `editors` through that function. */
export function editSections(module, editors) {
  const sections = [...sectionsOf(module)].map(([id, bytes]) =>
    [id].concat(sized(editors[id]?.(bytes) ?? bytes)),
  );
  return Buffer.concat([module.subarray(0, HEADER_LENGTH), Buffer.from(sections.flat())]);
}

/** Passes a function's instructions through `edit`, and gives it `extraLocals` more of 32 bits. */
export function editBody(bytes, edit, extraLocals = 0) {
  const reader = new Reader(bytes);
  const locals = reader.vector(() => [...unsigned(reader.integer()), reader.byte()]);
  if (extraLocals > 0) locals.push([extraLocals, I32]);
  return sized(vector(locals).concat(edit(instructionsOf(bytes.slice(reader.at))).flat()));
}

/** Splits code into instructions, each an array of its bytes. It knows WebAssembly 1.0, `memory.copy` and `memory.fill`. */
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
  const isIndirectCallOrAccess = op === Op.callIndirect || within(0x28, 0x3e);
  const isBlockOrJump = within(0x02, 0x04) || within(0x0c, 0x0d) || op === Op.call;
  const isVariableOrInteger = within(0x20, 0x24) || within(0x3f, 0x42);
  const isFloat = within(0x43, 0x44);
  const isPrefixed = op === Op.saturatingTruncate[0];

  if (isBranchTable) reader.vector(() => reader.integer());
  if (isIndirectCallOrAccess) reader.integer();
  if (isBranchTable || isIndirectCallOrAccess || isBlockOrJump || isVariableOrInteger) reader.integer();
  if (isPrefixed) reader.take(MEMORY_OPERANDS[reader.byte()] ?? 0);
  if (isFloat) reader.take(op === 0x43 ? 4 : 8);
}
