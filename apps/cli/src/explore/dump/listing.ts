import { globMatches, Slice } from '@russet/bytes';
import type { Collector, KeyFacts } from './scan';
import { Shortlist } from './shortlist';

// Names and filters have one character for each byte, so that text is in the order of the bytes.

export const LISTED_KEYS = 500;

export interface KeyQuery {
  db: number;
  /** A key matches if it contains this, or fits it as a glob. */
  filter: string;
  /** The `next` of the page before. */
  after?: string;
}

export interface ListedKey {
  name: string;
  type: string;
  /** Where it is in the file, unless it is the engine's. */
  offset?: number;
}

/** One page of the matching keys, in order. The key that is the filter itself opens the first page. */
export interface Listing {
  keys: ListedKey[];
  /** The last name that the page covers, if more follow. */
  next: string | undefined;
}

export function escapeGlob(text: string): string {
  return text.replace(/[*?[\]\\]/g, '\\$&');
}

function pageOf(keys: ListedKey[], { filter }: KeyQuery, bound?: string): Listing {
  const exact = keys.filter(({ name }) => name === filter);
  const rest = keys
    .filter(({ name }) => name !== filter && (bound === undefined || name <= bound))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const next = rest.length > LISTED_KEYS ? rest[LISTED_KEYS - 1].name : bound;
  return { keys: [...exact, ...rest.slice(0, LISTED_KEYS)], next };
}

/** The page of two sets of keys together, which goes no further than either is known. */
export function joinListings(query: KeyQuery, a: Listing, b: Listing): Listing {
  return pageOf([...a.keys, ...b.keys], query, [a.next, b.next].sort()[0]);
}

export class KeyLister implements Collector<Listing> {
  private readonly filter: Slice;
  private readonly globs: Slice[];
  private readonly after: Slice | undefined;
  private readonly exact: ListedKey[] = [];
  private readonly first = new Shortlist<ListedKey & { bytes: Slice }>(LISTED_KEYS + 1, (a, b) =>
    a.bytes.compare(b.bytes),
  );

  constructor(readonly query: KeyQuery) {
    const { filter, after } = query;
    this.filter = Slice.fromLatin1(filter);
    this.globs = [`*${escapeGlob(filter)}*`, ...(/[*?[\\]/.test(filter) ? [filter] : [])].map(
      Slice.fromLatin1,
    );
    this.after = after === undefined ? undefined : Slice.fromLatin1(after);
  }

  add({ db, name, type, offset }: Pick<KeyFacts, 'db' | 'name'> & Omit<ListedKey, 'name'>): void {
    const { after, first } = this;
    if (db !== this.query.db) return;
    if (name.equals(this.filter)) {
      if (after === undefined) this.exact.push({ name: name.latin1(), type, offset });
      return;
    }
    if ((after && name.compare(after) <= 0) || (first.bar && name.compare(first.bar.bytes) > 0)) return;
    for (const glob of this.globs) {
      if (!globMatches(glob, name)) continue;
      first.offer({ name: name.latin1(), type, offset, bytes: name.clone() });
      return;
    }
  }

  result(): Listing {
    return pageOf([...this.exact, ...this.first.sorted().map(({ bytes, ...key }) => key)], this.query);
  }
}
