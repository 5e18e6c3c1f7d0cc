import { globMatches, parseInt64, type Ref, Slice } from '@russet/bytes/internals';
import { type EntryTable, readKey } from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import { integerArgument } from '../../arguments';
import { failure, SYNTAX_ERROR } from '../../errors';
import { RefList } from './ref-list';

export interface ScanOptions {
  count: number;
  /** Undefined matches everything. */
  pattern: Slice | undefined;
  type: Slice | undefined;
  noValues: boolean;
}

/** A walk looks at no more than this many buckets for each element that it was asked for. */
const BUCKETS_PER_ELEMENT = 10;

/** Any unsigned 64-bit number will do; only the bits that index a table matter. */
export function cursorArgument(text: Slice): number {
  const usual = parseInt64(text);
  if (typeof usual === 'number' && usual >= 0) return usual & 0x3fffffff;
  const isNumber = text.length <= 64 && /^\s*[+-]?\d+$/.test(text.latin1());
  const cursor = isNumber ? BigInt(text.latin1()) : undefined;
  if (cursor === undefined || (usual ?? 0) < 0 || cursor >= 2n ** 64n || cursor <= -(2n ** 64n)) {
    throw failure('invalid cursor');
  }
  return Number(cursor & 0x3fffffffn);
}

/** Reads the options of SCAN, or of HSCAN, SSCAN or ZSCAN, from `args[from]` on. */
export function scanOptions(args: Slice[], from: number, over: 'keys' | 'hash' | 'members'): ScanOptions {
  const options: ScanOptions = { count: 10, pattern: undefined, type: undefined, noValues: false };
  for (let i = from; i < args.length; i++) {
    const hasValue = i + 1 < args.length;
    if (args[i].is('count') && hasValue) {
      options.count = integerArgument(args[++i]);
      if (options.count < 1) throw SYNTAX_ERROR;
    } else if (args[i].is('match') && hasValue) {
      options.pattern = patternArgument(args[++i]);
    } else if (args[i].is('type') && hasValue && over === 'keys') {
      options.type = args[++i];
    } else if (args[i].is('novalues')) {
      if (over !== 'hash') throw failure('NOVALUES option can only be used in HSCAN');
      options.noValues = true;
    } else {
      throw SYNTAX_ERROR;
    }
  }
  return options;
}

/** A lone star matches even the empty name, which no other pattern with a star does. */
export function patternArgument(text: Slice): Slice | undefined {
  return text.is('*') ? undefined : text;
}

export function matches(pattern: Slice | undefined, name: Slice): boolean {
  return pattern === undefined || globMatches(pattern, name);
}

/** One step of a walk: the next cursor, and the entries met whose keys match. */
export function scanTable(
  table: EntryTable,
  cursor: number,
  count: number,
  pattern?: Slice,
): [number, RefList] {
  const entries = new RefList();
  const key = new Slice();
  let seen = 0;
  const visit = (entry: Ref) => {
    seen++;
    if (pattern === undefined || globMatches(pattern, readKey(table.heap, entry, key))) entries.push(entry);
  };
  let buckets = count * BUCKETS_PER_ELEMENT;
  do cursor = table.scan(cursor, visit);
  while (cursor !== 0 && seen < count && buckets-- > 0);
  return [cursor, entries];
}

/** Starts a scan's reply. The array of elements comes next. */
export function replyCursor(reply: ReplyWriter, cursor: number): void {
  reply.array(2);
  reply.bulkInteger(cursor);
}
