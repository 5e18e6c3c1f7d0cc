// A hash, set or sorted set while it is packed.
import { parseDouble, Slice } from '@russet/bytes';
import { NO_DEADLINE } from '@russet/containers';
import { plural } from '../common/text';
import { alignmentOf, printOf } from './changes';
import { shown, timeText } from './fields';
import { gauge, type Thresholds } from './headroom';
import { type CollectionType, type Members, NOUNS, soughtMember, UNITS } from './members';
import type { Dissection, Gauge, Meaning, Role, View } from './model';
import { Packed, type PackedPast } from './packed';
import { pageOf, positionsOn } from './pages';
import { placesOf } from './places';
import type { Occasion, Specimen, Spot } from './specimen';

const LARGE_ENCODINGS = { hash: 'hashtable', set: 'hashtable', zset: 'skiplist' };

type Column = [name: string, role: Role];

/** What the elements of one row are. */
const COLUMNS: Record<CollectionType, Column[]> = {
  hash: [
    ['field', 'name'],
    ['value', 'value'],
  ],
  set: [['member', 'value']],
  zset: [
    ['member', 'name'],
    ['score', 'number'],
  ],
};
const DEADLINE: Column = ['expires', 'number'];

const numberIn = (text: Uint8Array) => parseDouble(new Slice(text)) ?? Number.NaN;

export class PackedCollection implements Specimen<Members> {
  private readonly columns: Column[];
  private readonly rows: Uint8Array[][];

  /** `seed` is that of the table that it would become. */
  constructor(
    private readonly type: CollectionType,
    private readonly packed: Packed,
    hasDeadlines: boolean,
    private readonly seed?: number,
  ) {
    this.columns = hasDeadlines ? [...COLUMNS[type], DEADLINE] : COLUMNS[type];
    const { length: width } = this.columns;
    this.rows = Array.from({ length: packed.elements.length / width }, (_, row) =>
      packed.elements.slice(row * width, (row + 1) * width).map(({ value }) => value),
    );
  }

  remember(): Members {
    const { type, seed, packed } = this;
    const prints = this.rows.map(([name, value, deadline]) => {
      if (type !== 'hash') return printOf(new Slice(name), undefined, value && numberIn(value), seed);
      return printOf(
        new Slice(name),
        new Slice(value),
        (deadline && numberIn(deadline)) || NO_DEADLINE,
        seed,
      );
    });
    return { prints, packed: new Packed(packed.format, packed.bytes.slice()) };
  }

  locate(view: View, occasion: Occasion<Members>): Spot | undefined {
    const position = alignmentOf(occasion.change)?.position;
    if (position !== undefined) return { position };
    const row = this.rowOf(soughtMember(view, occasion));
    return row < 0 ? undefined : { position: row, isFound: true };
  }

  dissect(view: View, occasion: Occasion<Members>): Dissection {
    const { type, packed, columns, rows } = this;
    const page = pageOf(view, rows.length, UNITS[type]);
    const meaningOf = (index: number, value: Uint8Array): Meaning | undefined => {
      const at = Math.floor(index / columns.length);
      if (at < page.from || at >= page.from + page.count) return undefined;
      const column = columns[index % columns.length];
      const note = column === DEADLINE ? timeText(numberIn(value)) : undefined;
      return { name: column[0], role: column[1], group: `#${at}`, at, note };
    };
    const sought = soughtMember(view, occasion);
    const found = this.rowOf(sought);
    const alignment = alignmentOf(occasion.change);
    const scored = (at: number) => ({
      member: shown(rows[at][0], view.clip),
      score: numberIn(rows[at][1]),
      isChanged: alignment?.isNew(at),
      isSought: at === found || undefined,
    });
    const past = occasion.change && this.pastIn(occasion.change.before);
    return {
      facts: { [page.unit]: rows.length, [`${packed.format} bytes`]: packed.bytes.length },
      headroom: this.gauges(occasion.limits),
      page,
      structure: { kind: 'packed', block: packed.block(view.clip, meaningOf, past) },
      seeks: NOUNS[type],
      finding: sought && this.findingOf(shown(sought.view(), view.clip), found),
      places: type === 'zset' ? placesOf(positionsOn(page).map(scored)) : undefined,
    };
  }

  private rowOf(name: Slice | undefined): number {
    return name ? this.rows.findIndex(([first]) => name.equals(new Slice(first))) : -1;
  }

  private findingOf(name: string, row: number): string {
    if (this.packed.format === 'intset')
      return `Halving the array ${row < 0 ? `does not find ${name}` : `finds ${name} at position ${row}`}.`;
    const read = plural(row < 0 ? this.rows.length : row + 1, NOUNS[this.type]);
    return `Reading ${read} from the start ${row < 0 ? 'does not find' : 'finds'} ${name}.`;
  }

  /** A row is the one that had its name. */
  private pastIn({ packed, prints }: Members): PackedPast {
    const block = packed?.format === this.packed.format ? packed : undefined;
    const oldWidth = (block?.elements.length ?? 0) / prints.length;
    const originOf = (index: number) => {
      const column = index % this.columns.length;
      const name = new Slice(this.packed.elements[index - column].value);
      const first = block?.elements.findIndex(
        ({ value }, i) => i % oldWidth === 0 && name.equals(new Slice(value)),
      );
      return first === undefined || first < 0 || column >= oldWidth
        ? undefined
        : block?.elements[first + column];
    };
    return { block, originOf };
  }

  private gauges(limits: Thresholds): Gauge[] {
    const { type, rows, packed } = this;
    if (packed.format === 'intset') return intsetGauges(rows.flat(), packed.bytes[0], limits);
    const texts = rows.flatMap((row) => row.filter((_, column) => this.columns[column][1] !== 'number'));
    const longest = texts.reduce((most, text) => Math.max(most, text.length), 0);
    const outcome = LARGE_ENCODINGS[type];
    return [
      gauge(limits, `${type}-max-listpack-entries`, UNITS[type], rows.length, outcome),
      gauge(limits, `${type}-max-listpack-value`, 'bytes in the longest', longest, outcome),
    ];
  }
}

function intsetGauges(texts: Uint8Array[], width: number, thresholds: Thresholds): Gauge[] {
  const members = gauge(thresholds, 'set-max-intset-entries', 'members', texts.length, 'hashtable');
  if (width === 8) return [members];
  // A negative member may go one further than a positive one.
  const used = texts.map(numberIn).reduce((most, value) => Math.max(most, value, -value - 1), 0);
  const limit = 2 ** (width * 8 - 1) - 1;
  return [members, { measure: 'largest magnitude', used, limit, outcome: `${width * 2}-byte members` }];
}
