import { bytesToHex } from '@noble/hashes/utils.js';
import { Slice } from '@russet/bytes';
import { displayName, quoted } from '../common/text';
import { firstDifference } from './changes';
import type { Field, Meaning, Span } from './model';

/** The start of the UTF-8 character that `offset` falls in. */
export function characterStart(bytes: Uint8Array, offset: number): number {
  let start = offset;
  while (start > 0 && start > offset - 3 && (bytes[start] & 0xc0) === 0x80) start--;
  return start;
}

/** As `displayName`, but text that needs quotes, if only for a space at its end, keeps its visible characters. */
function legible(bytes: Uint8Array): string {
  const [name, text] = [displayName(bytes), new Slice(bytes).toString()];
  if (!name.startsWith('"') || text.includes('\ufffd')) return name;
  const escaped = (character: string) => quoted(Slice.from(character).view()).slice(1, -1);
  return `"${text.replace(/[\p{C}\p{Zl}\p{Zp}"\\]/gu, escaped)}"`;
}

/** The text of an element, cut between characters if it is longer than `clip`. */
export function shown(bytes: Uint8Array, clip: number): string {
  return bytes.length <= clip
    ? legible(bytes)
    : `${legible(bytes.subarray(0, characterStart(bytes, clip)))}…`;
}

/** A time in Unix milliseconds, where 0 is none. */
export function timeText(time: number): string {
  return time === 0 ? 'never' : (new Date(time).toJSON() ?? `${time}`);
}

export function spacedHex(hex: string): string {
  return hex.replace(/..(?!$)/g, '$& ');
}

export function binary(value: number, digits: number): string {
  return value.toString(2).padStart(digits, '0');
}

export type Layout = Omit<Span, 'hex'>[];

export const data = (size: number, meaning: string) => ({ size, meaning, isFraming: false });
export const framing = (size: number, meaning: string) => ({ size, meaning, isFraming: true });

/** Where the bytes of a field lie, or lay. */
export interface Extent {
  bytes: Uint8Array;
  offset: number;
  layout: Layout;
}

/** The past of a field that did not exist. */
export const NEW: Extent = { bytes: new Uint8Array(0), offset: 0, layout: [] };

function runsOf({ bytes, offset, layout }: Extent): Uint8Array[] {
  return layout.map(({ size }) => {
    offset += size;
    return bytes.subarray(offset - size, offset);
  });
}

function changedIn(run: Uint8Array, old: Uint8Array, shownCount: number): number[] | undefined {
  const changed = [...run.subarray(0, shownCount).keys()].filter((i) => run[i] !== old[i]);
  if (firstDifference(run.subarray(shownCount), old.subarray(shownCount, run.length)) !== undefined)
    changed.push(shownCount);
  return changed.length > 0 ? changed : undefined;
}

/** Cuts fields out of one block's bytes. Given what the block held `before`, it marks the bytes that differ. */
export class FieldCutter {
  constructor(
    private readonly bytes: Uint8Array,
    private readonly clip = Number.POSITIVE_INFINITY,
    private readonly before?: Uint8Array,
  ) {}

  /** `past` is where the same field lay before, which by default is the same place. */
  cut(offset: number, layout: Layout, about: Omit<Field, 'offset' | 'spans'>, past?: Extent): Field {
    past ??= this.before && { bytes: this.before, offset, layout };
    const oldRuns = past?.layout.length === layout.length ? runsOf(past) : [];
    const spans = runsOf({ bytes: this.bytes, offset, layout }).map((run, i): Span => {
      const hex = bytesToHex(run.subarray(0, this.clip));
      // A run that changed its size was written anew.
      const old = past?.layout[i]?.size === run.length ? oldRuns[i] : undefined;
      return { ...layout[i], hex, changed: past && changedIn(run, old ?? NEW.bytes, hex.length / 2) };
    });
    return { ...about, offset, spans: spans.filter(({ size }) => size > 0) };
  }

  /** The fields at the start of the block, each after the last. */
  header(...fields: [name: string, size: number, value: string | number, meaning: string][]): Field[] {
    let offset = 0;
    return fields.map(([name, size, value, meaning]) => {
      const about: Meaning = { name, role: 'header', group: 'header' };
      offset += size;
      return this.cut(offset - size, [data(size, meaning)], { ...about, value: `${value}` });
    });
  }

  terminator(): Field {
    const layout = [data(1, 'ff, which no element starts with')];
    const about = { name: 'marker', role: 'header', group: 'end', value: 'ff' } as const;
    const past = this.before && { bytes: this.before.subarray(-1), offset: 0, layout };
    return this.cut(this.bytes.length - 1, layout, about, past);
  }
}
