import type { Slice } from '@russet/bytes/internals';

/** A fatal TextDecoder would say the same, but only by making a string, which a large document has no room for. */
export function isUtf8({ bytes, start, end }: Slice): boolean {
  for (let at = start; at < end; ) {
    const lead = bytes[at++];
    if (lead < 0x80) continue;
    const next = at + (lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1);
    const low = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
    const high = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
    if (lead < 0xc2 || lead > 0xf4 || next > end || bytes[at] < low || bytes[at] > high) return false;
    for (at++; at < next; at++) if ((bytes[at] & 0xc0) !== 0x80) return false;
  }
  return true;
}
