// Strings, and the bitmaps that live in them.
import { parseInt64 } from '@russet/bytes';
import { MAX_EMBEDDED, type ReadonlyEntry } from '@russet/keyspace/host';
import { firstDifference } from './changes';
import { binary, characterStart, data, FieldCutter, shown } from './fields';
import type { Block, Dissection, Field, Gauge, View } from './model';
import { storedPart } from './packed';
import { pageOf, positionsOn } from './pages';
import { Sketch } from './sketch';
import type { Anatomist, Occasion, Specimen, Spot } from './specimen';

const LINE_BYTES = { text: 16, bits: 4 };
const SAMPLE_BYTES = 1024;

type Part = keyof typeof LINE_BYTES;

export interface StringStructure {
  kind: 'string';
  /** Whether it is shown as bits. */
  isBinary: boolean;
  /** Known only in a live string. */
  capacity?: number;
  /** The bits of the page that have just flipped. Those past the old end count as having been 0. */
  flipped?: number[];
  block: Block;
}

class Text implements Specimen<Uint8Array> {
  constructor(
    private readonly bytes: Uint8Array,
    private readonly capacity?: number,
    private readonly headroom: Gauge[] = [],
  ) {}

  remember(): Uint8Array {
    return this.bytes.slice();
  }

  locate(view: View, { command, change }: Occasion<Uint8Array>): Spot | undefined {
    if (view.sought) {
      const offset = Number(parseInt64(view.sought));
      const part = this.partIn(view);
      return offset >= 0 && offset < this.bytes.length
        ? { ...this.spotOf(offset, part), isFound: true }
        : undefined;
    }
    const changed = change && firstDifference(change.before, this.bytes);
    if (command?.group !== 'bitmap')
      return changed === undefined ? undefined : this.spotOf(changed, this.usualPart());
    // A far bit is preceded by new zeros, which are not the point.
    const named = /^[gs]etbit$/.test(command.name) ? Math.floor(Number(`${command.args[2]}`) / 8) : undefined;
    return this.spotOf(named ?? changed ?? view.from * LINE_BYTES[this.partIn(view)], 'bits');
  }

  dissect(view: View, { change }: Occasion<Uint8Array>): Dissection {
    const { bytes, capacity, headroom } = this;
    const part = this.partIn(view);
    const isBinary = part === 'bits';
    const page = pageOf(view, Math.ceil(bytes.length / LINE_BYTES[part]), 'lines');
    const cutter = new FieldCutter(bytes, undefined, change?.before);
    const fields = positionsOn(page).map((at): Field => {
      const offset = this.startOf(at, part);
      const line = bytes.subarray(offset, this.startOf(at + 1, part));
      const span = `${offset * 8}–${(offset + line.length) * 8 - 1}`;
      const about = isBinary
        ? { name: `bits ${span}`, note: Array.from(line, (byte) => binary(byte, 8)).join(' ') }
        : { name: 'text' };
      const layout = [
        data(line.length, isBinary ? 'eight bits each, the highest first' : 'the bytes as given'),
      ];
      return cutter.cut(offset, layout, {
        ...about,
        value: shown(line, line.length),
        role: 'value',
        group: 'data',
        at,
      });
    });
    const block = { format: 'string', size: bytes.length, fields };
    const flipped = isBinary && change ? this.flippedIn(fields, change.before) : undefined;
    return {
      facts: { length: bytes.length },
      headroom,
      page,
      structure: { kind: 'string', isBinary, capacity, flipped, block },
      parts: { all: Object.keys(LINE_BYTES), current: part },
      seeks: 'byte',
    };
  }

  private usualPart(): Part {
    const stream = this.bytes.length > SAMPLE_BYTES;
    const sample = new TextDecoder().decode(this.bytes.subarray(0, SAMPLE_BYTES), { stream });
    return /[^\P{Cc}\t\r\n]|\ufffd/u.test(sample) ? 'bits' : 'text';
  }

  private partIn({ part }: View): Part {
    return part === 'text' || part === 'bits' ? part : this.usualPart();
  }

  /** A line of text starts a little early rather than inside a character. */
  private startOf(line: number, part: Part): number {
    const offset = line * LINE_BYTES[part];
    return part === 'text' ? characterStart(this.bytes, offset) : offset;
  }

  private spotOf(offset: number, part: Part): Spot {
    const line = Math.floor(offset / LINE_BYTES[part]);
    return { position: offset < this.startOf(line + 1, part) ? line : line + 1, part };
  }

  private flippedIn(lines: Field[], before: Uint8Array): number[] {
    return lines
      .flatMap(({ offset, spans }) => Array.from({ length: spans[0].size * 8 }, (_, i) => offset * 8 + i))
      .filter((bit) => (this.bytes[bit >>> 3] ^ before[bit >>> 3]) & (128 >> (bit & 7)));
  }
}

function gaugeOf(entry: ReadonlyEntry): Gauge {
  const { length } = entry;
  if (entry.encodingName() !== 'embstr')
    return {
      measure: 'bytes in use',
      used: length,
      limit: length + entry.spareBytes,
      outcome: 'a larger block',
    };
  const used = entry.key().length + length;
  return { measure: 'bytes of key and value', used, limit: MAX_EMBEDDED, outcome: 'raw' };
}

export const STRINGS: Anatomist = {
  type: 'string',
  live(entry) {
    const bytes = entry.string().view();
    return Sketch.in(bytes) ?? new Text(bytes, bytes.length + entry.spareBytes, [gaugeOf(entry)]);
  },
  stored(value) {
    const bytes = storedPart(value, 0);
    return Sketch.in(bytes) ?? new Text(bytes);
  },
};
