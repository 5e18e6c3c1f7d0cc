import { sha1 } from '@noble/hashes/legacy.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { formatDouble, Slice, wholeDouble } from '@russet/bytes/internals';
import { dump, readDump, toData } from '@russet/rdb';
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
  addUnordered(part: Uint8Array | string): this {
    for (const [i, byte] of sha1(Slice.from(part).view()).entries()) this.bytes[i] ^= byte;
    return this;
  }

  add(...parts: (Uint8Array | string)[]): this {
    for (const part of parts) this.bytes = sha1(this.addUnordered(part).bytes);
    return this;
  }

  addNumber(value: number): this {
    return this.add(Uint8Array.of(value >> 24, value >> 16, value >> 8, value));
  }

  addValue(entry: Entry): this {
    const data = toData(readDump(dump(entry, { compression: false })).value);
    this.addNumber(TYPE_NUMBERS[entry.type]);
    if (data.type === 'string') this.add(data.value);
    if (data.type === 'list') for (const element of data.value) this.add(element);
    if (data.type === 'set') for (const member of data.value) this.addUnordered(member);
    if (data.type === 'zset') {
      for (const [member, score] of data.value)
        this.addUnordered(new Digest().add(member, scoreText(score)).bytes);
    }
    if (data.type === 'hash') {
      for (const [field, value, deadline] of data.value) {
        const pair = new Digest().add(field, value);
        this.addUnordered((deadline === undefined ? pair : pair.addUnordered('!!hexpire!!')).bytes);
      }
    }
    if (data.type === 'stream') {
      for (const { id, fields } of data.value.entries) this.add(id.replace('-', '.'), ...fields.flat());
    }
    return entry.hasDeadline ? this.addUnordered('!!expire!!') : this;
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
