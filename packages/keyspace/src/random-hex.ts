import { bytesToHex, randomBytes } from '@noble/hashes/utils.js';

/** Unpredictable whatever the engine's seed: for identities and passwords. */
export function randomHex(byteCount: number): string {
  return bytesToHex(randomBytes(byteCount));
}
