import { copyBytes, type Growable, LISTPACK_EMPTY_SIZE, listpackInit, Sds } from '@russet/bytes/internals';
import { Context, type ContextOptions } from './context';
import type { EntryTable } from './dict';
import type { ReadonlyCell } from './views';

/** How a value is held. Those from `HashTable` on are objects; the others are flat bytes. */
export enum Encoding {
  /** A string as it was set: reported as int, embstr or raw by its text and length. */
  String,
  /** A string that is not reported as int even if it reads as one. */
  TextString,
  /** A string that was changed in place. */
  RawString,
  HashListpack,
  /** Field, value, deadline triples. */
  HashListpackEx,
  ListListpack,
  SetIntset,
  SetListpack,
  SortedSetListpack,
  HashTable,
  ListQuicklist,
  SetTable,
  SortedSetSkiplist,
  Stream,
  /** A type that is not Redis's own. The object knows which; a small value may be flat bytes that do. */
  Module,
  Array,
}

export type TypeName = 'string' | 'hash' | 'list' | 'set' | 'zset' | 'stream' | 'array' | 'module';

const ENCODINGS: Record<Encoding, [TypeName, string]> = {
  [Encoding.String]: ['string', 'embstr'],
  [Encoding.TextString]: ['string', 'embstr'],
  [Encoding.RawString]: ['string', 'raw'],
  [Encoding.HashListpack]: ['hash', 'listpack'],
  [Encoding.HashListpackEx]: ['hash', 'listpackex'],
  [Encoding.ListListpack]: ['list', 'listpack'],
  [Encoding.SetIntset]: ['set', 'intset'],
  [Encoding.SetListpack]: ['set', 'listpack'],
  [Encoding.SortedSetListpack]: ['zset', 'listpack'],
  [Encoding.HashTable]: ['hash', 'hashtable'],
  [Encoding.ListQuicklist]: ['list', 'quicklist'],
  [Encoding.SetTable]: ['set', 'hashtable'],
  [Encoding.SortedSetSkiplist]: ['zset', 'skiplist'],
  [Encoding.Stream]: ['stream', 'stream'],
  [Encoding.Module]: ['module', 'raw'],
  [Encoding.Array]: ['array', 'sliced-array'],
};

const TYPE_NAMES = Object.values(ENCODINGS).map(([type]) => type);

export function typeNameOf(encoding: Encoding): TypeName {
  return TYPE_NAMES[encoding];
}

export function encodingsOf(type: TypeName): Encoding[] {
  return [...TYPE_NAMES.keys()].filter((encoding) => TYPE_NAMES[encoding] === type);
}

/** The name in OBJECT ENCODING. For a string, that also depends on its text and its key. */
export function encodingNameOf(encoding: Encoding): string {
  return ENCODINGS[encoding][1];
}

export function isObjectEncoding(encoding: Encoding): boolean {
  return encoding >= Encoding.HashTable;
}

/** The object of a `Module` cell. For a flat one it is only to be read, and only until the cell changes. */
export function moduleObjectOf(cell: ReadonlyCell): unknown {
  return cell.object ?? cell.context.openFlatModule?.(cell);
}

/**
 * A value too large for flat bytes. It keeps its elements in its context's heap. One with a `table` is only a handle
 * on what is wholly in the heap: a cell may store the table's `ref` in its place, unless the table `isKept`.
 */
export interface LargeValue {
  /** The dict in which it looks up members, if it is or wraps one. */
  readonly table?: EntryTable;
  /** The bytes held, inside the heap and out, in O(1). */
  memoryUsage(): number;
  /** A deep copy. In a shared context, it shares that too. */
  clone(): LargeValue;
  /** Frees about `budget` blocks, and says whether all are gone. After the first call, only this may be called. */
  release(budget: number): boolean;
  /** Moves about `budget` blocks out of draining pages, and says whether a whole pass has ended. */
  compact(budget: number): boolean;
  check(): void;
}

/**
 * The place where one value lives: flat bytes, or an object. Hashes, lists, sets and sorted sets
 * hold nothing but a cell, so the same code serves a value on its own and one inside a keyspace entry.
 */
export interface Cell extends Growable {
  readonly context: Context;
  readonly encoding: Encoding;
  /** Defined for the object encodings. */
  readonly object: LargeValue | undefined;
  /** Switches to a flat encoding and resizes. Flat bytes are kept; an object is the caller's to release. */
  holdBytes(encoding: Encoding, length: number): void;
  /** Switches to an object encoding. An earlier object is the caller's to release. */
  holdObject(encoding: Encoding, object: LargeValue): void;
}

/** A cell outside any keyspace: a value used alone, or one being built before it is stored. */
export class LooseCell extends Sds implements Cell {
  encoding = Encoding.String;
  object: LargeValue | undefined = undefined;

  constructor(readonly context: Context) {
    super();
  }

  /** A deep copy of any cell. */
  static copyOf(source: ReadonlyCell): LooseCell {
    const copy = new LooseCell(source.context);
    if (source.object === undefined) {
      copy.holdBytes(source.encoding, source.end - source.start);
      copyBytes(source.bytes, source.start, source.end, copy.bytes, 0);
    } else {
      copy.holdObject(source.encoding, source.object.clone());
    }
    return copy;
  }

  holdBytes(encoding: Encoding, length: number): void {
    this.resize(length);
    this.encoding = encoding;
    this.object = undefined;
  }

  holdObject(encoding: Encoding, object: LargeValue): void {
    this.resize(0);
    this.encoding = encoding;
    this.object = object;
  }

  /** Needed only in a shared context, for a value that is not stored after all. */
  release(): void {
    this.object?.release(Number.POSITIVE_INFINITY);
    this.holdBytes(Encoding.String, 0);
  }
}

/** What a value class is made from: a cell to wrap, or the context or options for an empty value. */
export type ValueSource = Cell | Context | ContextOptions;

export function cellOf(type: ValueType<unknown>, source: ValueSource = {}): Cell {
  if ('holdBytes' in source) return source;
  const cell = new LooseCell(Context.from(source));
  type.initialise(cell);
  return cell;
}

export function holdEmptyListpack(cell: Cell, encoding: Encoding): void {
  cell.holdBytes(encoding, LISTPACK_EMPTY_SIZE);
  listpackInit(cell);
}

/** Two wrappers may hold one table, which must not be searched while it is walked. */
export function sharesObject(
  { cell: a }: { cell: ReadonlyCell },
  { cell: b }: { cell: ReadonlyCell },
): boolean {
  const table = a.object?.table;
  return table !== undefined && a.context === b.context && table.ref === b.object?.table?.ref;
}

/** Fills a value that no key holds yet, and frees it if that fails. */
export function filled<Value extends { cell: Cell }>(value: Value, fill: (value: Value) => void): Value {
  try {
    fill(value);
    return value;
  } catch (error) {
    value.cell.object?.release(Number.POSITIVE_INFINITY);
    throw error;
  }
}

/** Ties a value class to cells. `View` is the part of it that changes nothing. */
export interface ValueType<Value extends View, View = unknown> {
  readonly name: TypeName;
  /** Makes a cell hold the empty value. */
  initialise(cell: Cell): void;
  /** The wrapper keeps no state of its own, so it stays right when the cell is pointed at another value. */
  wrap(cell: Cell): Value;
  /** Never set: it only lets the compiler find `View`. */
  readonly view?: View;
}
