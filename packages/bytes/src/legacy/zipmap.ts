/*
 * The zipmap, which held small hashes until Redis 2.6:
 *
 *     | count: a byte, fe if unknown | pair ... | ff |
 *
 *     pair:    | length | field | length | padding size: a byte | value | padding |
 *     length:  a byte below fe, or fe and a little-endian u32
 */
import { CorruptDataError } from '../invariant';
import { Slice } from '../slice';
import { END, LONG_SIZE, readUnsigned } from './ziplist-cursor';

const UNKNOWN_COUNT = 0xfe;

/** Views of the fields and values, alternating. Safe on untrusted bytes: throws `CorruptDataError`. */
export function readZipmap({ bytes, start, end }: Slice): Slice[] {
  const strings: Slice[] = [];
  let at = start + 1;
  while (at < end && bytes[at] !== END) {
    let length = bytes[at++];
    if (length === LONG_SIZE) {
      length = readUnsigned(bytes, at, 4);
      at += 4;
    }
    const padding = strings.length % 2 === 1 ? bytes[at++] : 0;
    strings.push(new Slice(bytes, at, at + length));
    at += length + padding;
  }
  if (at !== end - 1) throw new CorruptDataError('zipmap does not end where its bytes do');
  const count = strings.length / 2;
  if (!Number.isInteger(count)) throw new CorruptDataError('zipmap has a field with no value');
  if (bytes[start] !== count && bytes[start] !== UNKNOWN_COUNT) {
    throw new CorruptDataError('zipmap states a wrong count');
  }
  return strings;
}
