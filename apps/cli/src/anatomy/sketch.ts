// A string that is a HyperLogLog.
import {
  CorruptDataError,
  describeHll,
  HLL_REGISTERS,
  type HyperLogLogDescription,
  hllRegistersOf,
  isHll,
  Slice,
} from '@russet/bytes/internals';
import { plural } from '../common/text';
import { data, FieldCutter, NEW } from './fields';
import { gauge } from './headroom';
import type { Block, Dissection, Field, View } from './model';
import { type Numbered, numbered, onPage, pageOf, positionsOn } from './pages';
import type { Occasion, Specimen, Spot } from './specimen';

const HEADER_BYTES = 16;
/** In a dense sketch, a word of three bytes holds four registers. */
const WORD_BYTES = 3;
const WORD_REGISTERS = 4;

export interface SketchStructure {
  kind: 'hyperloglog';
  registers: number[];
  /** How many registers hold 0, 1, and so on. */
  histogram: number[];
  /** The registers that have just changed. */
  changed?: number[];
  block: Block;
}

/** Its `count` is of registers. */
type Run = Numbered<HyperLogLogDescription['runs'][number] & { count: number }>;

function patternOf({ value, size }: Run): [encoding: string, pattern: string] {
  if (value > 0) return ['VAL', '1vvvvvnn: n + 1 registers that hold v + 1'];
  return size === 1
    ? ['ZERO', '00nnnnnn: n + 1 empty registers']
    : ['XZERO', '01nnnnnn nnnnnnnn: n + 1 empty registers'];
}

export class Sketch implements Specimen<Uint8Array> {
  private readonly registers: Uint8Array;
  private readonly runs: Run[];

  private constructor(
    private readonly bytes: Uint8Array,
    private readonly about: HyperLogLogDescription,
  ) {
    this.registers = hllRegistersOf(new Slice(bytes));
    this.runs = [...numbered(about.runs.map((run) => ({ ...run, count: run.length })))];
  }

  /** Anyone can SET bytes that only start like a HyperLogLog. */
  static in(bytes: Uint8Array): Sketch | undefined {
    try {
      return isHll(new Slice(bytes)) ? new Sketch(bytes, describeHll(new Slice(bytes))) : undefined;
    } catch (error) {
      if (error instanceof CorruptDataError) return undefined;
      throw error;
    }
  }

  remember(): Uint8Array {
    return this.bytes.slice();
  }

  locate({ sought }: View, { change }: Occasion<Uint8Array>): Spot | undefined {
    const register = sought ? Number(`${sought}`) : change && this.changedSince(Sketch.in(change.before))[0];
    if (register === undefined || this.registers[register] === undefined) return undefined;
    const position = this.isDense
      ? Math.floor(register / WORD_REGISTERS)
      : this.runs.findLastIndex(({ first }) => first <= register);
    return { position, isFound: sought !== undefined };
  }

  dissect(view: View, { limits, change }: Occasion<Uint8Array>): Dissection {
    const { bytes, runs, isDense } = this;
    const { encoding, size, cachedCount, estimate, histogram } = this.about;
    const old = change && Sketch.in(change.before);
    // Turning dense rewrites all but the header.
    const before = old?.isDense === isDense ? old.bytes : change?.before.subarray(0, HEADER_BYTES);
    const cutter = new FieldCutter(bytes, undefined, before);
    const header = cutter.header(
      ['magic', 4, 'HYLL', 'marks the string as a HyperLogLog'],
      ['encoding', 1, encoding, '0 is dense and 1 is sparse'],
      ['unused', 3, 0, 'always zero'],
      ['cached count', 8, cachedCount ?? 'stale', 'u64 little-endian; the top bit marks it as stale'],
    );
    const page = isDense
      ? pageOf(view, HLL_REGISTERS / WORD_REGISTERS, 'words')
      : pageOf(view, runs.length, 'runs');
    const body = isDense
      ? positionsOn(page).map((word) => this.wordField(cutter, word))
      : onPage(runs, page).map((run) => runField(bytes, run, change && (old?.runs ?? [])));
    const block = { format: `${encoding} HyperLogLog`, size, fields: [...header, ...body] };
    const changed = change && this.changedSince(old);
    return {
      facts: { length: size, HyperLogLog: encoding, estimate, 'registers set': HLL_REGISTERS - histogram[0] },
      headroom: isDense ? [] : [gauge(limits, 'hll-sparse-max-bytes', 'bytes', size, 'dense')],
      page,
      structure: { kind: 'hyperloglog', registers: [...this.registers], histogram, changed, block },
      seeks: 'register',
    };
  }

  private get isDense(): boolean {
    return this.about.encoding === 'dense';
  }

  private changedSince(old: Sketch | undefined): number[] {
    return [...this.registers.keys()].filter(
      (index) => this.registers[index] !== (old?.registers[index] ?? 0),
    );
  }

  private wordField(cutter: FieldCutter, word: number): Field {
    const first = word * WORD_REGISTERS;
    const layout = [data(WORD_BYTES, 'four registers of 6 bits, low bits first')];
    return cutter.cut(HEADER_BYTES + word * WORD_BYTES, layout, {
      name: `${first}–${first + WORD_REGISTERS - 1}`,
      role: 'value',
      group: 'registers',
      at: word,
      value: this.registers.subarray(first, first + WORD_REGISTERS).join(' '),
    });
  }
}

function runField(bytes: Uint8Array, run: Run, oldRuns: Run[] | undefined): Field {
  const { offset, size, first, count, value, index } = run;
  const [encoding, pattern] = patternOf(run);
  const isNew = oldRuns?.every((old) => old.first !== first || old.count !== count || old.value !== value);
  const layout = [data(size, pattern)];
  const about = {
    name: count === 1 ? `register ${first}` : `${first}–${first + count - 1}`,
    role: value > 0 ? 'value' : 'control',
    group: 'registers',
    at: index,
    encoding,
    value: value > 0 ? `${value}` : plural(count, 'zero'),
  } as const;
  return new FieldCutter(bytes).cut(offset, layout, about, isNew ? NEW : undefined);
}
