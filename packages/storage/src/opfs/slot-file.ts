import type { DiskFile } from '../disk/disk';
import type { SyncHandle } from './folder';

export interface Slot {
  number: number;
  handle: SyncHandle;
  /** Kept here, since asking the browser costs as much as a write. */
  size: number;
}

/** Throws unless all is written. When the quota is full, a browser may only return a wrong count. */
export function writeAll(handle: SyncHandle, bytes: Uint8Array, at: number): void {
  if (handle.write(bytes, { at }) !== bytes.length) throw new Error('the storage quota is full');
}

/** A file in a worker: its slots end to end, of which only the last grows. There is no background. */
export class SlotFile implements DiskFile {
  private readonly unsynced: Set<Slot>;

  /** The last opener may have been killed before it could sync. */
  constructor(readonly slots: Slot[]) {
    this.unsynced = new Set(slots);
  }

  size(): number {
    return this.slots.reduce((sum, { size }) => sum + size, 0);
  }

  read(buffer: Uint8Array, position: number): number {
    const [slot, at] = this.locate(position);
    return slot.handle.read(buffer, { at });
  }

  write(bytes: Uint8Array, length: number, position: number): void {
    for (let done = 0; done < length; ) {
      const [slot, at] = this.locate(position + done);
      const count = slot === this.slots.at(-1) ? length - done : Math.min(length - done, slot.size - at);
      this.unsynced.add(slot);
      try {
        writeAll(slot.handle, bytes.subarray(done, done + count), at);
      } catch (error) {
        slot.size = slot.handle.getSize();
        throw error;
      }
      slot.size = Math.max(slot.size, at + count);
      done += count;
    }
  }

  async writeInBackground(bytes: Uint8Array, position: number): Promise<void> {
    this.write(bytes, bytes.length, position);
  }

  truncate(size: number): void {
    const [last, end] = this.locate(size);
    // From the end, so that no crash leaves a gap.
    for (const slot of this.slots.slice(this.slots.indexOf(last)).reverse()) {
      const kept = slot === last ? end : 0;
      this.unsynced.add(slot);
      slot.handle.truncate(kept);
      slot.size = kept;
      if (this.slots.length > 1) slot.handle.flush();
    }
  }

  sync(): void {
    for (const { handle } of this.unsynced) handle.flush();
    this.unsynced.clear();
  }

  async syncInBackground(): Promise<void> {
    this.sync();
  }

  close(): void {}

  private locate(position: number): [slot: Slot, at: number] {
    const { slots } = this;
    let at = position;
    let i = 0;
    for (; i < slots.length - 1 && at >= slots[i].size; i++) at -= slots[i].size;
    return [slots[i], at];
  }
}
