/*
 * A hash with TTLs on its fields, as Valkey 9's RESTORE takes it. No version of Redis's format holds one for it.
 *
 *     | 22 | count | (field, value, deadline or -1: i64 LE)... | 80: u16 LE | CRC-64 of all before it: LE |
 */
import { crc64, Slice } from '@russet/bytes/internals';
import { NO_DEADLINE } from '@russet/containers';
import { StoredCursor, type StoredValue, VALKEY_VERSION } from '@russet/rdb';

const HASH_WITH_DEADLINES = 22;
/** Marks a length of 32 bits, which may be used for any. */
const LONG_LENGTH = 0x80;
const LENGTH_BYTES = 5;

export function valkeyHashPayload(hash: StoredValue): Uint8Array {
  let size = 1 + LENGTH_BYTES + 2 + 8;
  for (const at = new StoredCursor().open(hash); at.next(); )
    size += 2 * LENGTH_BYTES + at.member.length + at.value.length + 8;
  const payload = Buffer.alloc(size);
  const { bytes } = Slice.from(payload);
  const writeLength = (length: number, at: number) =>
    payload.writeUInt32BE(length, payload.writeUInt8(LONG_LENGTH, at));
  let end = writeLength(hash.length, payload.writeUInt8(HASH_WITH_DEADLINES));
  for (const at = new StoredCursor().open(hash); at.next(); ) {
    for (const text of [at.member, at.value]) end = text.copyTo(bytes, writeLength(text.length, end));
    end = payload.writeBigInt64LE(BigInt(at.deadline === NO_DEADLINE ? -1 : at.deadline), end);
  }
  end = payload.writeUInt16LE(VALKEY_VERSION, end);
  payload.writeBigUInt64LE(crc64(new Slice(bytes, 0, end)), end);
  return bytes;
}
