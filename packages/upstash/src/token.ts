import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { Slice } from '@russet/bytes';

export const TOKEN_RULE = 'letters, digits and -._~+/= only';

/** What can stand unescaped both after `Bearer` and in a URL. */
export function isToken(text: unknown): text is string {
  return typeof text === 'string' && /^[\w.~+/=-]+$/.test(text);
}

export function digestOf(token: string): string {
  return bytesToHex(sha256(Slice.from(token).view()));
}

/** Its time tells nothing of the token, not even the length. */
export function matchesDigest(token: string, digest: string): boolean {
  const given = digestOf(token);
  let difference = 0;
  for (let i = 0; i < given.length; i++) difference |= given.charCodeAt(i) ^ digest.charCodeAt(i);
  return difference === 0;
}
