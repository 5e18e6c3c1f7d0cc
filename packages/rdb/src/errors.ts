import { CorruptDataError, type Slice } from '@russet/bytes';

/** `version` is a version that cannot be read; `unsupported` is sound data that cannot be read, held or written. */
export type RdbErrorCode = 'corrupt' | 'truncated' | 'checksum' | 'version' | 'unsupported';

const MAX_QUOTED_BYTES = 200;

/** Bytes in quotes, safe to show in a terminal or a log. */
export function quote(text: Slice): string {
  const escaped = Array.from(text.view().subarray(0, MAX_QUOTED_BYTES), (byte) => {
    const character = String.fromCharCode(byte);
    if (/["\\]/.test(character)) return `\\${character}`;
    return /[ -~]/.test(character) ? character : `\\x${byte.toString(16).padStart(2, '0')}`;
  });
  return `"${escaped.join('')}"${text.length > MAX_QUOTED_BYTES ? '...' : ''}`;
}

/** The one error that bad or unsuitable data causes. */
export class RdbError extends Error {
  override name = 'RdbError';
  /** A copy of the key at fault, if there is one. */
  readonly key: Uint8Array | undefined;

  constructor(
    readonly code: RdbErrorCode,
    /** The cause, without the key and offset that the message adds. */
    readonly reason: string,
    /** Where the record at fault starts. */
    readonly offset: number | undefined = undefined,
    key: Slice | undefined = undefined,
  ) {
    const place = [key && `key ${quote(key)}`, offset !== undefined && `offset ${offset}`].filter(Boolean);
    super(place.length > 0 ? `${reason} (${place.join(', ')})` : reason);
    this.key = key?.toBytes();
  }
}

/** Adds a place to a fault in the data. One that has an offset already, or any other error, is returned as it is. */
export function locate(error: unknown, offset: number | undefined, key?: Slice): unknown {
  if (error instanceof RdbError && error.offset === undefined)
    return new RdbError(error.code, error.reason, offset, key);
  return error instanceof CorruptDataError ? new RdbError('corrupt', error.message, offset, key) : error;
}

export function corrupt(reason: string): never {
  throw new RdbError('corrupt', reason);
}

export function unsupported(reason: string): never {
  throw new RdbError('unsupported', reason);
}
