import type { BytesLike, Slice } from '@russet/bytes';
import {
  type Cell,
  Encoding,
  encodingsOf,
  moduleObjectOf,
  type ReadonlyCell,
  type ValueType,
} from '@russet/containers/internals';
import type { StoredValue } from '@russet/rdb';
import type { Database } from '../data/database';
import type { ReadonlyEntry } from '../data/entry';
import type { Core } from '../runtime/core';

/** A checksum of a value's contents, for DEBUG DIGEST. */
export interface ValueDigest {
  add(...parts: BytesLike[]): this;
  /** For parts whose order does not matter. */
  addUnordered(part: BytesLike): this;
  /** A checksum of several parts that belong together, to give to `addUnordered`. */
  group(...parts: BytesLike[]): ValueDigest;
  readonly bytes: Uint8Array;
}

/**
 * A type of value, as a feature declares it. The rest follows from its encodings: flat bytes are copied, counted and
 * freed with their key, and an object does that and its compaction itself, as a `LargeValue`. Redis's own types are
 * saved and loaded by @russet/rdb, which tools use without an engine; any other is a `ModuleValue`, with a `load`.
 */
export interface TypeDefinition {
  /** The reply of TYPE. */
  readonly name: string;
  readonly encodings: readonly Encoding[];
  /** The number of its kind in Redis, which opens a digest. */
  readonly code: number;
  /** The reply of OBJECT ENCODING. */
  encodingName(entry: ReadonlyEntry): string;
  digest(entry: ReadonlyEntry, digest: ValueDigest): void;
  /** The layout, as plain data. */
  describe(entry: ReadonlyEntry): object;
  /** Reads the module format of its name. Throws `RdbError`. */
  load?(stored: StoredValue, core: Core): { moveInto(cell: Cell): void };
  readonly refusesCopy?: boolean;
  /** Once RENAME has moved a value of this type. */
  renamed?(db: Database, from: Slice, to: Slice): void;
}

/** The object of every `Encoding.Module` value in an engine. */
export interface TypedObject {
  readonly definition: TypeDefinition;
}

/** One of Redis's own collections. */
export function collectionType<Value extends View, View>(
  type: ValueType<Value, View>,
  parts: { code: number; digest(value: View, digest: ValueDigest): void; describe(value: View): object },
): TypeDefinition {
  return {
    name: type.name,
    encodings: encodingsOf(type.name),
    code: parts.code,
    encodingName: (entry) => entry.encodingName(),
    digest: (entry, digest) => parts.digest(entry.as(type), digest),
    describe: (entry) => parts.describe(entry.as(type)),
  };
}

/** The types of a catalog. */
export class Types {
  private readonly byName = new Map<string, TypeDefinition>();
  private readonly byEncoding = new Map<Encoding, TypeDefinition>();

  add(definition: TypeDefinition): void {
    if (this.byName.has(definition.name)) throw new Error(`Two types are named ${definition.name}`);
    this.byName.set(definition.name, definition);
    for (const encoding of definition.encodings) this.byEncoding.set(encoding, definition);
  }

  named(name: string): TypeDefinition | undefined {
    return this.byName.get(name);
  }

  of(cell: ReadonlyCell): TypeDefinition {
    const { encoding } = cell;
    if (encoding === Encoding.Module) return (moduleObjectOf(cell) as TypedObject).definition;
    const definition = this.byEncoding.get(encoding);
    if (definition === undefined) throw new Error(`No feature declares the encoding ${Encoding[encoding]}`);
    return definition;
  }
}
