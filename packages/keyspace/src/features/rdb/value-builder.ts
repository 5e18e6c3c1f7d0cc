import { wordAddressable } from '@russet/bytes/internals';
import { Encoding, HASH, type Hash, LooseCell } from '@russet/containers/internals';
import { RdbError, type StoredValue, ValueLoader } from '@russet/rdb';
import type { Core } from '../../runtime/core';

/** Flat values up to this size pass through room that is kept. */
const ROOM_BYTES = 32 * 1024;

/** Builds stored values in an engine's context, one after another in the same cell. */
export class ValueBuilder {
  readonly cell: LooseCell;
  /** The cell as a hash, for when it holds one. */
  readonly hash: Hash;
  readonly loader: ValueLoader;
  private readonly room = wordAddressable(ROOM_BYTES);

  /** A hash's fields that are due before `cutOff` are left out. */
  constructor(
    private readonly core: Core,
    cutOff?: number,
  ) {
    this.cell = new LooseCell(core.context);
    this.cell.bytes = this.room;
    this.hash = HASH.wrap(this.cell);
    this.loader = new ValueLoader(this.cell, cutOff);
  }

  /**
   * Every value of a file or of RESTORE comes here, and one of a module's type always comes whole. Follow it
   * with `handOver` once the cell has been stored, and in any case with `clear`. Throws `RdbError`.
   */
  build({ value, metadata }: { value: StoredValue; metadata?: unknown }): LooseCell {
    if (metadata !== undefined) throw new RdbError('unsupported', "modules' key metadata is not supported");
    const object = value.module && this.core.catalog.types.named(value.module.name)?.load?.(value, this.core);
    if (object === undefined) this.loader.load(value);
    else this.cell.holdObject(Encoding.Module, object);
    return this.cell;
  }

  /** Forgets the value without freeing it, as a key now owns it. */
  handOver(): void {
    const { cell } = this;
    // A long value leaves its room to the next, which is likely to be long too.
    if (cell.end <= ROOM_BYTES) cell.bytes = this.room;
    cell.holdBytes(Encoding.String, 0);
  }

  /** A large value, even a half-built one, is freed in the background. */
  clear(): void {
    const { cell } = this;
    if (cell.object !== undefined) this.core.reclaimer.discard(cell.object);
    this.handOver();
    cell.bytes = this.room;
  }
}
