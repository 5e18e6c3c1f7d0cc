import { NO_BYTES } from '@russet/bytes/internals';
import type { DiskFile } from '../disk/disk';

/** A page cannot add to a slot without copying it, so it leaves one of this size as it is. */
const FULL_SLOT_BYTES = 512 * 1024;

/** A slot, and the place in its file at which it ends. */
export interface Extent {
  slot: number;
  end: number;
}

/** What storing a file takes: the slots that stay, and the bytes for one new slot after them. */
export interface Delta {
  kept: Extent[];
  tail: Extent & { bytes: Uint8Array };
  /** Puts back what `takeDelta` has taken. */
  undo(): void;
}

/** A file on a page: its contents in memory, and which of them are not in its slots yet. */
export class MirroredFile implements DiskFile {
  /** It is being filled in the background, so it is stored only when it is synced, and a lack of room is its own fault. */
  isDraft = false;
  private buffer: Uint8Array;
  private length: number;
  private changedFrom: number | undefined;

  constructor(
    private readonly owner: { onChange(): void; storeDraft(file: MirroredFile): Promise<void> },
    public extents: Extent[] = [],
    bytes = NO_BYTES,
  ) {
    this.buffer = bytes;
    this.length = bytes.length;
    this.changedFrom = extents.length === 0 ? 0 : undefined;
  }

  /** Undefined if nothing has changed since the last one. */
  takeDelta(slot: number): Delta | undefined {
    const { changedFrom, extents } = this;
    if (changedFrom === undefined) return undefined;
    const kept = extents.filter(({ end }) => end <= changedFrom);
    const endOf = (index: number) => kept.at(index)?.end ?? 0;
    if (endOf(-1) - endOf(-2) < FULL_SLOT_BYTES) kept.pop();
    this.changedFrom = undefined;
    return {
      kept,
      tail: { slot, end: this.length, bytes: this.buffer.slice(endOf(-1), this.length) },
      undo: () => this.markChanged(changedFrom),
    };
  }

  size(): number {
    return this.length;
  }

  read(buffer: Uint8Array, position: number): number {
    const bytes = this.buffer.subarray(position, Math.min(position + buffer.length, this.length));
    buffer.set(bytes);
    return bytes.length;
  }

  write(bytes: Uint8Array, length: number, position: number): void {
    this.resize(Math.max(this.length, position + length), position);
    this.buffer.set(bytes.subarray(0, length), position);
  }

  async writeInBackground(bytes: Uint8Array, position: number): Promise<void> {
    this.isDraft = true;
    this.write(bytes, bytes.length, position);
  }

  truncate(size: number): void {
    this.resize(size, size);
  }

  /** Files are stored together, as they were at one instant, so no change can overtake an earlier one. */
  sync(): void {}

  async syncInBackground(): Promise<void> {
    if (this.isDraft) await this.owner.storeDraft(this);
  }

  close(): void {}

  private resize(length: number, changedFrom: number): void {
    if (length > this.buffer.length) {
      const larger = new Uint8Array(Math.ceil(length * 1.5));
      larger.set(this.buffer.subarray(0, this.length));
      this.buffer = larger;
    }
    this.buffer.fill(0, length, this.length);
    this.markChanged(Math.min(changedFrom, this.length));
    this.length = length;
    if (!this.isDraft) this.owner.onChange();
  }

  private markChanged(from: number): void {
    this.changedFrom = Math.min(this.changedFrom ?? from, from);
  }
}
