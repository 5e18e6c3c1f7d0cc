import { Slice } from '@russet/bytes';
import type { RadixIndex } from './radix/radix-index';

/** One reader in a group. */
export class Consumer {
  /** When it last got any entries, or -1. */
  activeAt = -1;

  constructor(
    /** The name, with one character per byte: an array of its own would take ten times the room. */
    readonly label: string,
    /** What its pending entries know it by: its number among the group's consumers. */
    readonly slot: number,
    /** Its pending entries by raw ID. */
    readonly pending: RadixIndex,
    /** When it last asked for entries. */
    public seenAt: number,
  ) {}

  get name(): Uint8Array {
    return Slice.fromLatin1(this.label).bytes;
  }
}
