import { sha1 } from '@noble/hashes/legacy.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { type BytesLike, formatDouble, Slice, wholeDouble } from '@russet/bytes/internals';
import {
  HASH,
  type Hash,
  LIST,
  NO_DEADLINE,
  SET,
  SORTED_SET,
  STREAM,
  type Stream,
  StreamCursor,
  StreamId,
} from '@russet/containers/internals';
import type { DebugSpec } from '../../catalog/catalog';
import { Entry } from '../../data/entry';
import type { Core } from '../../runtime/core';

const TYPE_NUMBERS = { string: 0, list: 1, set: 2, zset: 3, hash: 4, stream: 6 };

/** Unlike a reply, a digest gives a whole number its shortest digits, and an exponent in place of eight zeros. */
function scoreText(score: number): string {
  if (!wholeDouble(score)) return formatDouble(score);
  return /0{8}$/.test(String(score)) ? score.toExponential() : String(score);
}

/** A checksum of contents, whatever their encoding. It is Redis's, so that the two can be compared. */
class Digest {
  bytes: Uint8Array = new Uint8Array(20);

  /** For parts whose order does not matter. */
  addUnordered(part: BytesLike): this {
    for (const [i, byte] of sha1(Slice.from(part).view()).entries()) this.bytes[i] ^= byte;
    return this;
  }

  add(...parts: BytesLike[]): this {
    for (const part of parts) this.bytes = sha1(this.addUnordered(part).bytes);
    return this;
  }

  addNumber(value: number): this {
    return this.add(Uint8Array.of(value >> 24, value >> 16, value >> 8, value));
  }

  addValue(entry: Entry): this {
    this.addNumber(TYPE_NUMBERS[entry.type]);
    if (entry.type === 'string') this.add(entry.string());
    if (entry.type === 'list') {
      const list = entry.as(LIST);
      for (let left = list.length, at = list.seek(0, false); left > 0; left--) this.add(at.next());
    }
    if (entry.type === 'set')
      for (const at = entry.as(SET).cursor.rewind(); at.next(); ) this.addUnordered(at.member);
    if (entry.type === 'zset') {
      for (const at = entry.as(SORTED_SET).cursor.rewind(); at.next(); )
        this.addUnordered(new Digest().add(at.member, scoreText(at.score)).bytes);
    }
    if (entry.type === 'hash') this.addFields(entry.as(HASH));
    if (entry.type === 'stream') this.addEntries(entry.as(STREAM).stream);
    return entry.hasDeadline ? this.addUnordered('!!expire!!') : this;
  }

  private addFields(hash: Hash): void {
    for (const at = hash.cursor.rewind(); at.next(); ) {
      const pair = new Digest().add(at.field, at.value);
      this.addUnordered((at.deadline === NO_DEADLINE ? pair : pair.addUnordered('!!hexpire!!')).bytes);
    }
  }

  private addEntries({ entries }: Stream): void {
    for (const at = new StreamCursor().open(entries.nodes, StreamId.MIN, StreamId.MAX); at.advance(); ) {
      this.add(String(at.id).replace('-', '.'));
      for (let left = at.fieldCount; left > 0; left--) this.add(at.nextField()).add(at.nextValue());
    }
  }

  toString(): string {
    return bytesToHex(this.bytes);
  }
}

function digestOfAll({ databases }: Core): Digest {
  const digest = new Digest();
  for (const { index, table } of databases.filter((database) => database.table.size > 0)) {
    const entry = new Entry(table);
    digest.addNumber(index);
    for (const ref of table.dict.entries()) {
      entry.open(table, ref);
      digest.addUnordered(new Digest().add(entry.key().view()).addValue(entry).bytes);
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
    run({ db, reply }, [, , ...keys]) {
      reply.array(keys.length);
      for (const key of keys) {
        const entry = db.findStored(key);
        reply.status(String(entry === undefined ? new Digest() : new Digest().addValue(entry)));
      }
    },
  },
];
