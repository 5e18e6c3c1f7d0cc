// A hash or a set that is a dict. Its pages are made of the chains that hold something.
import { type Ref, Slice } from '@russet/bytes/internals';
import {
  type ChainTreeNode,
  type EntryTable,
  HASH,
  MAX_PLAIN_CHAIN,
  NO_DEADLINE,
  nextOf,
  readKey,
  treeAt,
} from '@russet/containers/internals';
import type { ReadonlyEntry } from '@russet/keyspace/host';
import { formatCount, plural } from '../common/text';
import { printOf } from './changes';
import { shown, timeText } from './fields';
import { type Members, NOUNS, soughtMember, UNITS } from './members';
import type { Dissection, Gauge, Item, View } from './model';
import { pageOf } from './pages';
import type { Occasion, Specimen, Spot } from './specimen';

/** A table with more buckets leaves out the empty ones. */
const FEW_BUCKETS = 16;

/** What the search did at an entry. */
export type Visit = 'passed' | 'found';

export interface TableEntry extends Item {
  visit?: Visit;
  /** Its place in the red-black tree of a long chain. `parent` is a position in the chain. */
  branch?: { depth: number; isRed: boolean; parent?: number; visit?: Visit };
}

export interface Bucket {
  index: number;
  /** Its position among the pages, unless it is empty. */
  at?: number;
  isSearched?: boolean;
  entries: TableEntry[];
}

export interface TableStructure {
  kind: 'table';
  rehashIndex: number;
  tables: { bucketCount: number; buckets: Bucket[] }[];
}

interface Search {
  buckets: { side: number; index: number }[];
  /** The entries compared along chains, and down trees. */
  walked: Ref[];
  descended: Ref[];
  found?: Ref;
}

/**
 * During a rehash, the buckets of both tables that share the low bits of their index count as one group, as they do
 * for SCAN. Entries move only within their group, so the pages hold still while the rehash goes on.
 */
export class Table implements Specimen<Members> {
  private readonly table: EntryTable;
  /** For each table, the first entry of each bucket. */
  private readonly heads: Int32Array[];
  private readonly groupCount: number;
  private readonly deadlineOf: (entry: Ref) => number;

  constructor(
    private readonly type: 'hash' | 'set',
    entry: ReadonlyEntry,
  ) {
    const cursor = type === 'hash' ? entry.as(HASH).cursor : undefined;
    this.table = entry.object?.table as EntryTable;
    this.heads = this.table.tables().map(({ heads }) => heads);
    this.groupCount = Math.min(...this.heads.map(({ length }) => length));
    this.deadlineOf = (ref) => {
      cursor?.moveTo(ref);
      return cursor?.deadline ?? NO_DEADLINE;
    };
  }

  remember(): Members {
    const prints: number[] = [];
    const tableSizes: number[] = [];
    const print = this.printer();
    for (const heads of this.heads) {
      for (const head of heads) {
        for (let entry = head; entry !== 0; entry = nextOf(this.table.heap, entry)) {
          prints.push(print(entry));
          tableSizes.push(heads.length);
        }
      }
    }
    return { prints, tableSizes };
  }

  locate(view: View, occasion: Occasion<Members>): Spot | undefined {
    const sought = soughtMember(view, occasion);
    const hash =
      (occasion.change && this.changedGroup(occasion.change)) ?? (sought && this.table.hash(sought));
    if (hash === undefined) return undefined;
    const groups = this.occupiedGroups();
    return {
      position: Math.max(
        0,
        groups.findLastIndex((group) => group <= (hash & (this.groupCount - 1))),
      ),
    };
  }

  dissect(view: View, occasion: Occasion<Members>): Dissection {
    const { type, table, groupCount } = this;
    const sizes = this.heads.map(({ length }) => length);
    const rehashIndex = table.isRehashing ? table.rehashIndex : -1;
    const groups = this.occupiedGroups();
    const page = pageOf(view, groups.length, rehashIndex < 0 ? 'chains' : 'groups of chains');
    const [start, end] = [
      page.from === 0 ? 0 : groups[page.from],
      groups[page.from + page.count] ?? groupCount,
    ];
    const sought = soughtMember(view, occasion);
    const search = sought && this.search(sought);

    const tables = this.heads.map((heads, side) => {
      const buckets: Bucket[] = [];
      for (let base = 0; base < heads.length; base += groupCount) {
        for (let index = base + start; index < base + end; index++) {
          const isSearched = search?.buckets.some((each) => each.side === side && each.index === index);
          const isNotable =
            isSearched || heads.length <= FEW_BUCKETS || (side === 0 && index === rehashIndex);
          if (heads[index] === 0 && !isNotable) continue;
          const at = heads[index] === 0 ? undefined : groups.indexOf(index - base, page.from);
          const entries = this.entriesOf(side, index, view.clip, occasion.change?.before, search);
          buckets.push({ index, at, isSearched, entries });
        }
      }
      return { bucketCount: heads.length, buckets };
    });
    const load: Gauge = {
      measure: UNITS[type],
      used: table.size,
      limit: sizes[0],
      outcome: 'a larger table',
    };
    const progress: Gauge = {
      measure: 'buckets moved',
      used: rehashIndex,
      limit: sizes[0],
      outcome: 'one table',
    };
    return {
      facts: {
        [UNITS[type]]: table.size,
        buckets: sizes.map(formatCount).join(' → '),
        rehashidx: rehashIndex,
      },
      headroom: [rehashIndex < 0 ? load : progress],
      page,
      structure: { kind: 'table', rehashIndex, tables },
      seeks: NOUNS[type],
      finding: search && this.findingOf(shown(sought.view(), view.clip), search),
    };
  }

  private printer(): (entry: Ref) => number {
    const { table, type } = this;
    const [name, value] = [new Slice(), new Slice()];
    return (entry) => {
      const deadline = type === 'hash' ? this.deadlineOf(entry) : 0;
      const { hashSeed } = table.context;
      return printOf(readKey(table.heap, entry, name), table.readValue(entry, value), deadline, hashSeed);
    };
  }

  private occupiedGroups(): number[] {
    const isOccupied = new Uint8Array(this.groupCount);
    for (const heads of this.heads)
      for (let index = 0; index < heads.length; index++)
        if (heads[index] !== 0) isOccupied[index & (this.groupCount - 1)] = 1;
    const groups: number[] = [];
    for (let group = 0; group < isOccupied.length; group++) if (isOccupied[group]) groups.push(group);
    return groups;
  }

  /** The prints that a group had both before and after cancel out. One that gained an entry is preferred. */
  private changedGroup({ before, after }: Record<'before' | 'after', Members>): number | undefined {
    const [sums, growth] = [new Int32Array(this.groupCount), new Int32Array(this.groupCount)];
    const add = (prints: number[], sign: number) => {
      for (const print of prints) {
        const group = print & (this.groupCount - 1);
        sums[group] += sign * (print ^ (print / 2 ** 32));
        growth[group] += sign;
      }
    };
    add(before.prints, -1);
    add(after.prints, 1);
    const found = [
      sums.findIndex((sum, group) => sum !== 0 && growth[group] >= 0),
      growth.findIndex(Boolean),
    ];
    return found.find((group) => group >= 0);
  }

  private chainAt(side: number, index: number): Ref[] {
    const chain: Ref[] = [];
    for (let entry = this.heads[side][index]; entry !== 0; entry = nextOf(this.table.heap, entry))
      chain.push(entry);
    return chain;
  }

  private topAt(side: number, index: number): ChainTreeNode | undefined {
    return treeAt(this.table, this.table.sides()[side], index)?.top;
  }

  private nameOf(entry: Ref): Slice {
    return readKey(this.table.heap, entry, new Slice());
  }

  private entriesOf(
    side: number,
    index: number,
    clip: number,
    before?: Members,
    search?: Search,
  ): TableEntry[] {
    const chain = this.chainAt(side, index);
    const print = this.printer();
    const hasChanged = (entry: Ref, { prints, tableSizes }: Members) => {
      const origin = prints.indexOf(print(entry));
      return origin < 0 || (tableSizes !== undefined && tableSizes[origin] !== this.heads[side].length);
    };
    const visitOf = (entry: Ref, way: Ref[] = []) =>
      way.includes(entry) ? (entry === search?.found ? 'found' : 'passed') : undefined;
    const entries = chain.map((entry): TableEntry => {
      const deadline = this.deadlineOf(entry);
      return {
        name: shown(this.nameOf(entry).view(), clip),
        value:
          this.type === 'hash' ? shown(this.table.readValue(entry, new Slice()).view(), clip) : undefined,
        note: deadline === NO_DEADLINE ? undefined : `expires ${timeText(deadline)}`,
        isChanged: before && hasChanged(entry, before),
        visit: visitOf(entry, search?.walked),
      };
    });
    const descend = (node: ChainTreeNode | undefined, depth: number, parent?: number) => {
      if (!node) return;
      const position = chain.indexOf(node.entry);
      entries[position].branch = {
        depth,
        isRed: node.red,
        parent,
        visit: visitOf(node.entry, search?.descended),
      };
      for (const child of [node.left, node.right]) descend(child, depth + 1, position);
    };
    descend(this.topAt(side, index), 0);
    return entries;
  }

  /** Only past the length of a plain chain does a look-up turn to the tree. */
  private search(name: Slice): Search {
    const { table } = this;
    const hash = table.hash(name);
    const search: Search = { buckets: [], walked: [], descended: [] };
    for (const [side, { length }] of this.heads.entries()) {
      if (side === 0 && !table.mayBeInMain(hash)) continue;
      const index = hash & (length - 1);
      search.buckets.push({ side, index });
      for (const entry of this.chainAt(side, index).slice(0, MAX_PLAIN_CHAIN)) {
        search.walked.push(entry);
        if (name.equals(this.nameOf(entry))) return { ...search, found: entry };
      }
      for (let node = this.topAt(side, index); node; ) {
        const order = name.compare(this.nameOf(node.entry));
        search.descended.push(node.entry);
        if (order === 0) return { ...search, found: node.entry };
        node = order < 0 ? node.left : node.right;
      }
    }
    return search;
  }

  private findingOf(name: string, { buckets, walked, descended, found }: Search): string {
    const where = buckets.map(({ side, index }) =>
      this.table.isRehashing
        ? `bucket ${index} of the ${side === 0 ? 'old' : 'new'} table`
        : `bucket ${index}`,
    );
    const tree = descended.length > 0 ? ` along the chain, then ${descended.length} down its tree,` : '';
    const compared = `Comparing ${plural(walked.length, 'entry', 'entries')}${tree}`;
    const result =
      walked.length === 0 ? 'Nothing is there' : `${compared} ${found ? 'finds' : 'does not find'} it`;
    return `The hash of ${name} leads to ${where.join(', then ')}. ${result}.`;
  }
}
