// Strings, and the bitmaps and HyperLogLogs that live in them.
import {
  CorruptDataError,
  describeHll,
  HLL_REGISTERS,
  type HyperLogLogDescription,
  hllRegistersOf,
  isHll,
  Slice,
} from '@russet/bytes/internals';
import { displayName, plural } from '../common/text';
import { binary, data, FieldCutter, onPage, pageOf } from './fields';
import { gauge, type Thresholds } from './headroom';
import type { Dissection, Field, Page, View } from './model';

const TEXT_LINE_BYTES = 16;
const BINARY_LINE_BYTES = 4;
const SAMPLE_BYTES = 1024;

const HLL_HEADER_BYTES = 16;
/** In a dense sketch, a word of three bytes holds four registers. */
const WORD_BYTES = 3;
const WORD_REGISTERS = 4;

const range = ({ from, count }: Page) => Array.from({ length: count }, (_, i) => from + i);

/** `capacity` is known only for a live string. */
export function dissectString(
  bytes: Uint8Array,
  view: View,
  limits: Thresholds,
  capacity?: number,
): Dissection {
  const sketch = sketchIn(bytes);
  if (sketch) return dissectSketch(bytes, sketch, view, limits);
  const sample = new TextDecoder().decode(bytes.subarray(0, SAMPLE_BYTES), {
    stream: bytes.length > SAMPLE_BYTES,
  });
  const isBinary = /[^\P{Cc}\t\r\n]|\ufffd/u.test(sample);
  const width = isBinary ? BINARY_LINE_BYTES : TEXT_LINE_BYTES;
  const page = pageOf(view, Math.ceil(bytes.length / width), 'lines');
  const cutter = new FieldCutter(bytes);
  const fields = range(page).map((index) => {
    const offset = index * width;
    const line = bytes.subarray(offset, offset + width);
    const span = `${offset * 8}–${(offset + line.length) * 8 - 1}`;
    const about = isBinary
      ? { name: `bits ${span}`, note: Array.from(line, (byte) => binary(byte, 8)).join(' ') }
      : { name: 'text' };
    const layout = [
      data(line.length, isBinary ? 'eight bits each, the highest first' : 'the bytes as given'),
    ];
    return cutter.cut(offset, layout, { ...about, value: displayName(line), role: 'value', group: 'data' });
  });
  const block = { format: 'string', size: bytes.length, fields };
  return {
    facts: { length: bytes.length },
    headroom: [],
    page,
    structure: { kind: 'string', isBinary, capacity, block },
  };
}

/** Anyone can SET bytes that only start like a HyperLogLog. */
function sketchIn(bytes: Uint8Array): HyperLogLogDescription | undefined {
  try {
    return isHll(new Slice(bytes)) ? describeHll(new Slice(bytes)) : undefined;
  } catch (error) {
    if (error instanceof CorruptDataError) return undefined;
    throw error;
  }
}

function runFields(cutter: FieldCutter, { runs }: HyperLogLogDescription): Field[] {
  let next = 0;
  return runs.map(({ offset, size, length, value }) => {
    next += length;
    const [encoding, pattern] =
      value > 0
        ? ['VAL', '1vvvvvnn: n + 1 registers that hold v + 1']
        : [
            size === 1 ? 'ZERO' : 'XZERO',
            `${size === 1 ? '00nnnnnn' : '01nnnnnn nnnnnnnn'}: n + 1 empty registers`,
          ];
    return cutter.cut(offset, [data(size, pattern)], {
      name: length === 1 ? `register ${next - 1}` : `${next - length}–${next - 1}`,
      role: value > 0 ? 'value' : 'control',
      group: 'registers',
      encoding,
      value: value > 0 ? `${value}` : plural(length, 'zero'),
    });
  });
}

function wordField(cutter: FieldCutter, registers: Uint8Array, word: number): Field {
  const first = word * WORD_REGISTERS;
  const layout = [data(WORD_BYTES, 'four registers of 6 bits, low bits first')];
  return cutter.cut(HLL_HEADER_BYTES + word * WORD_BYTES, layout, {
    name: `${first}–${first + WORD_REGISTERS - 1}`,
    role: 'value',
    group: 'registers',
    value: registers.subarray(first, first + WORD_REGISTERS).join(' '),
  });
}

function dissectSketch(
  bytes: Uint8Array,
  sketch: HyperLogLogDescription,
  view: View,
  limits: Thresholds,
): Dissection {
  const { encoding, size, cachedCount, estimate, histogram, runs } = sketch;
  const registers = hllRegistersOf(new Slice(bytes));
  const cutter = new FieldCutter(bytes);
  const header = cutter.header(
    ['magic', 4, 'HYLL', 'marks the string as a HyperLogLog'],
    ['encoding', 1, encoding, '0 is dense and 1 is sparse'],
    ['unused', 3, 0, 'always zero'],
    ['cached count', 8, cachedCount ?? 'stale', 'u64 little-endian; the top bit marks it as stale'],
  );
  const isDense = encoding === 'dense';
  const page = isDense
    ? pageOf(view, HLL_REGISTERS / WORD_REGISTERS, 'words')
    : pageOf(view, runs.length, 'runs');
  const body = isDense
    ? range(page).map((word) => wordField(cutter, registers, word))
    : onPage(runFields(cutter, sketch), page);
  const block = { format: `${encoding} HyperLogLog`, size, fields: [...header, ...body] };
  return {
    facts: { length: size, HyperLogLog: encoding, estimate, 'registers set': HLL_REGISTERS - histogram[0] },
    headroom: isDense ? [] : [gauge(limits, 'hll-sparse-max-bytes', 'bytes', size, 'dense')],
    page,
    structure: { kind: 'hyperloglog', registers: [...registers], histogram, block },
  };
}
