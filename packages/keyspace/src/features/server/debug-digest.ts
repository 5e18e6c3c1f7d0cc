import { sha1 } from '@noble/hashes/legacy.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { type BytesLike, Slice } from '@russet/bytes';
import type { DebugSpec } from '../../catalog/catalog';
import type { ValueDigest } from '../../catalog/value-type';
import { entryReader, type ReadonlyEntry } from '../../data/entry';
import type { Core } from '../../runtime/core';

/** A checksum of contents, whatever their encoding. It is Redis's, so that the two can be compared. */
class Digest implements ValueDigest {
  bytes: Uint8Array = new Uint8Array(20);

  addUnordered(part: BytesLike): this {
    for (const [i, byte] of sha1(Slice.from(part).view()).entries()) this.bytes[i] ^= byte;
    return this;
  }

  add(...parts: BytesLike[]): this {
    for (const part of parts) this.bytes = sha1(this.addUnordered(part).bytes);
    return this;
  }

  group(...parts: BytesLike[]): Digest {
    return new Digest().add(...parts);
  }

  addNumber(value: number): this {
    return this.add(Uint8Array.of(value >> 24, value >> 16, value >> 8, value));
  }

  addValue({ catalog }: Core, entry: ReadonlyEntry): this {
    const type = catalog.types.of(entry);
    type.digest(entry, this.addNumber(type.code));
    return entry.hasDeadline ? this.addUnordered('!!expire!!') : this;
  }

  toString(): string {
    return bytesToHex(this.bytes);
  }
}

function digestOfAll(core: Core): Digest {
  const digest = new Digest();
  for (const { index, table } of core.databases.filter((database) => database.table.size > 0)) {
    const open = entryReader(table);
    digest.addNumber(index);
    for (const ref of table.dict.entries()) {
      const entry = open(ref);
      digest.addUnordered(digest.group(entry.key()).addValue(core, entry).bytes);
    }
  }
  return digest;
}

export const digestDebugging: DebugSpec[] = [
  {
    name: 'digest',
    arity: 2,
    summary: 'Gives a checksum of all the data.',
    run: ({ core, reply }) => reply.status(String(digestOfAll(core))),
  },
  {
    name: 'digest-value',
    arity: -2,
    syntax: '[key [key ...]]',
    summary: 'Gives a checksum of each value.',
    run({ core, db, reply }, [, , ...keys]) {
      reply.array(keys.length);
      for (const key of keys) {
        const entry = db.findStored(key);
        reply.status(String(entry === undefined ? new Digest() : new Digest().addValue(core, entry)));
      }
    },
  },
];
