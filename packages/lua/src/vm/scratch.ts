import { copyBytes, writeLatin1 } from '@russet/bytes/internals';
import type { Pointer } from './api';
import type { Instance } from './instance';

const RESTING_CAPACITY = 16 * 1024;

/** A buffer inside the VM's memory, where strings are put together. The memory limit covers it. */
export class Scratch {
  start: Pointer;
  length = 0;
  /** Room outside the VM to turn one number into its bytes, or back. */
  readonly numberBytes = new Uint8Array(8);
  readonly number = new DataView(this.numberBytes.buffer);
  private capacity = RESTING_CAPACITY;

  constructor(
    private readonly vm: Instance,
    private readonly outOfMemory: () => never,
  ) {
    this.start = vm.api.malloc(this.capacity);
  }

  clear(): this {
    this.length = 0;
    return this;
  }

  /** Adds `count` undefined bytes and returns their address. The buffer, and the memory, may move. */
  extend(count: number): Pointer {
    const { length } = this;
    if (length + count > this.capacity) this.grow(length + count);
    this.length = length + count;
    return this.start + length;
  }

  byte(value: number): void {
    const at = this.extend(1);
    this.vm.bytes[at] = value;
  }

  text(latin1: string): void {
    const at = this.extend(latin1.length);
    writeLatin1(this.vm.bytes, at, latin1);
  }

  /** Appends bytes from elsewhere in the VM's memory. */
  copy(source: Pointer, length: number): void {
    const at = this.extend(length);
    copyBytes(this.vm.bytes, source, source + length, this.vm.bytes, at);
  }

  /** Appends bytes from outside the VM, and returns their address. */
  import(source: Uint8Array, start: number, end: number): Pointer {
    const at = this.extend(end - start);
    copyBytes(source, start, end, this.vm.bytes, at);
    return at;
  }

  /** Replaces the content with bytes from outside the VM, and returns their address. */
  hold(source: Uint8Array, start: number, end: number): Pointer {
    if (end - start > this.capacity) this.grow(end - start);
    this.length = end - start;
    copyBytes(source, start, end, this.vm.bytes, this.start);
    return this.start;
  }

  /** Gives back what a large string took. */
  shrink(): void {
    if (this.capacity > RESTING_CAPACITY) this.resize(RESTING_CAPACITY);
  }

  private grow(needed: number): void {
    if (!this.resize(Math.max(needed, this.capacity * 2)) && !this.resize(needed)) this.outOfMemory();
  }

  private resize(capacity: number): boolean {
    const start = capacity > this.vm.memoryLimit ? 0 : this.vm.api.resize(this.start, capacity);
    if (start === 0) return false;
    this.start = start;
    this.capacity = capacity;
    return true;
  }
}
