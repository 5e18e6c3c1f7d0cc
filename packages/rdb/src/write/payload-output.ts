import { allocating, Crc64, NO_BYTES, Slice, wordAddressable } from '@russet/bytes/internals';
import { Output } from './output';

export const CHECKSUM_BYTES = 8;
const FIRST_BYTES = 256;
/** Room above this goes with the payload that needed it. */
const KEPT_BYTES = 256 * 1024;

/** Writes one payload after another, each in one piece and in the same room. */
export class PayloadOutput extends Output {
  constructor(
    compression: boolean,
    private readonly isAlone: boolean,
  ) {
    super(() => {}, compression, false);
  }

  override get isDump(): boolean {
    return this.isAlone;
  }

  begin(): void {
    this.at = 0;
  }

  /** Adds the checksum, or zero. The payload is valid until the next one begins. */
  seal(hasChecksum: boolean): Slice {
    const bodyEnd = this.at;
    this.integer(0, CHECKSUM_BYTES);
    const { bytes, at } = this;
    if (hasChecksum) new Crc64().update(bytes, 0, bodyEnd).writeTo(bytes, bodyEnd);
    if (bytes.length > KEPT_BYTES) this.bytes = NO_BYTES;
    return new Slice(bytes, 0, at);
  }

  protected override makeRoom(count: number): void {
    const { bytes, at } = this;
    this.bytes = allocating(() => wordAddressable(at + Math.max(count, at >>> 1) + FIRST_BYTES));
    this.bytes.set(bytes.subarray(0, at));
  }
}
