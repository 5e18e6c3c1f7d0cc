// The fields in which a time series writes one sample.
import type { ChunkDescription, SampleCoding, SampleDescription } from '@russet/time-series';
import { plural } from '../common/text';

const LEADING_BITS = 5;
const WORD_BITS = 64;

export interface BitField {
  part: 'time' | 'value';
  /** A tag says what follows, and a window which bits of a value can differ. */
  role: 'tag' | 'window' | 'data';
  bits: number;
  /** A tag's bits in the order in which they are read; a number's from the highest. Whole words are in hex. */
  text: string;
  meaning: string;
}

export function numberText(value: number): string {
  return Object.is(value, -0) ? '-0' : `${value}`;
}

/** None for the first sample of a compressed chunk, which is kept beside the bits. */
export function bitFieldsOf({ bytes }: ChunkDescription, sample: SampleDescription): BitField[] {
  let at = sample.offset;
  const cut = (part: BitField['part'], role: BitField['role'], bits: number, meaning: string): BitField => {
    const digits = Array.from({ length: bits }, (_, i) => (bytes[(at + i) >> 3] >> ((at + i) & 7)) & 1);
    at += bits;
    return { part, role, bits, text: (role === 'tag' ? digits : digits.reverse()).join(''), meaning };
  };
  if (sample.coding) return codedFields(sample.coding, cut).filter(({ bits }) => bits > 0);
  if (sample.bits === 0) return [];
  return [cut('time', 'data', WORD_BITS, 'an integer'), cut('value', 'data', WORD_BITS, 'a double')].map(
    (field) => ({ ...field, text: `0x${BigInt(`0b${field.text}`).toString(16).padStart(16, '0')}` }),
  );
}

function codedFields(
  { gap, leading, trailing, widths }: SampleCoding,
  cut: (part: BitField['part'], role: BitField['role'], bits: number, meaning: string) => BitField,
): BitField[] {
  const { timeTag, change, valueTag, window, difference } = widths;
  const timeNews =
    change === 0 ? `the same gap, ${gap} ms` : `the gap changes, by a number of ${change} bits`;
  const valueNews =
    difference === 0 ? 'the same value' : `the value differs within ${window ? 'a new' : 'the last'} window`;
  const time = [cut('time', 'tag', timeTag, timeNews), cut('time', 'data', change, '')];
  if (change > 0) {
    const step = BigInt.asIntN(change, BigInt(`0b${time[1].text}`));
    time[1].meaning = `${step > 0 ? '+' : ''}${step}, which makes the gap ${gap} ms`;
  }
  return [
    ...time,
    cut('value', 'tag', valueTag, valueNews),
    cut('value', 'window', window && LEADING_BITS, `the window starts after ${plural(leading, 'bit')}`),
    cut('value', 'window', window && window - LEADING_BITS, `its width less 1: ${plural(difference, 'bit')}`),
    cut('value', 'data', difference, `bits ${63 - leading} to ${trailing} of its XOR with the value before`),
  ];
}
