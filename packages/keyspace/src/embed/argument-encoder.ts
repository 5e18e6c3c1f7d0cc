import { NO_BYTES, Slice, utf8Encoder } from '@russet/bytes/internals';

export type Argument = string | number | bigint | ArrayBufferView;

/** Up to this length, a loop beats the call into the runtime. */
const SHORT_TEXT = 64;

/** Short strings go into `scratch`, and so are valid until it is used again. Strings become UTF-8. */
export function encodeArguments(values: readonly Argument[], scratch: Uint8Array = NO_BYTES): Slice[] {
  if (values.length === 0) throw new TypeError('A command needs at least its name');
  const args = new Array<Slice>(values.length);
  let used = 0;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (typeof value === 'object' && ArrayBuffer.isView(value)) {
      // By byte length, so that a Float32Array or a DataView goes in whole.
      args[i] = new Slice(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
      continue;
    }
    const text = textOf(value, i);
    // A UTF-16 unit takes at most three bytes.
    if (used + text.length * 3 > scratch.length) {
      args[i] = Slice.from(text);
    } else {
      args[i] = new Slice(scratch, used, writeUtf8(text, scratch, used));
      used = args[i].end;
    }
  }
  return args;
}

function textOf(value: unknown, index: number): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number' || typeof value === 'bigint') return String(value);
  const kind = value === null ? 'null' : Array.isArray(value) ? 'an array' : typeof value;
  throw new TypeError(`Argument ${index} is ${kind}; a command takes strings, numbers, bigints and bytes`);
}

function writeUtf8(text: string, bytes: Uint8Array, start: number): number {
  const { length } = text;
  for (let i = 0; i < length; i++) {
    const unit = text.charCodeAt(i);
    if (unit > 127 || length > SHORT_TEXT)
      return start + utf8Encoder.encodeInto(text, bytes.subarray(start)).written;
    bytes[start + i] = unit;
  }
  return start + length;
}
