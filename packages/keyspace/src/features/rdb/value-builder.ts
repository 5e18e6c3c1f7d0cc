import { wordAddressable } from '@russet/bytes/internals';
import { Encoding, HASH, type Hash, LooseCell } from '@russet/containers/internals';
import { RdbError, type StoredValue, ValueLoader } from '@russet/rdb';
import type { Core } from '../../runtime/core';

/** Flat values up to this size pass through room that is kept. */
export const ROOM_BYTES = 16 * 1024;

/** Builds stored values in an engine's context, one after another in the same cell. */
export class ValueBuilder {
  readonly cell: LooseCell;
  /** The cell as a hash, for when it holds one. */
  readonly hash: Hash;
  readonly loader: ValueLoader;
  private readonly rooms = [wordAddressable(ROOM_BYTES)];
  private turn = 0;

  /** A hash's fields that are due before `cutOff` are left out. The bytes of the last `kept` short values stay valid. */
  constructor(
    private readonly core: Core,
    cutOff?: number,
    private readonly kept = 0,
  ) {
    this.cell = new LooseCell(core.context);
    this.cell.bytes = this.rooms[0];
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
    else object.moveInto(this.cell);
    return this.cell;
  }

  /** Forgets the value without freeing it, as a key now owns it. */
  handOver(): void {
    const { cell, rooms } = this;
    this.turn = this.turn === this.kept ? 0 : this.turn + 1;
    if (this.turn === rooms.length) rooms.push(wordAddressable(ROOM_BYTES));
    // A long value leaves its room to the next, which is likely to be long too.
    if (cell.end <= ROOM_BYTES) cell.bytes = rooms[this.turn];
    cell.holdBytes(Encoding.String, 0);
  }

  /** A large value, even a half-built one, is freed in the background. */
  clear(): void {
    const { cell } = this;
    if (cell.object !== undefined) this.core.reclaimer.discard(cell.object);
    this.handOver();
    cell.bytes = this.rooms[this.turn];
  }
}
