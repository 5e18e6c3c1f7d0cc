import type { Slice } from '@russet/bytes';
import { type Command, Flag } from '../catalog/command';
import { CommandQueue, QueueSupplies } from './command-queue';
import type { Core } from './core';

/** Flags that hold for a transaction only if all its commands have them. */
const NEEDED_BY_ALL = Flag.Loading | Flag.Stale;
/** Flags that hold for it if any has them. */
const SPREAD_BY_ANY = Flag.Write | Flag.ReadOnly | Flag.DenyOom | Flag.MayReplicate | Flag.NoAsyncLoading;

/** The commands between MULTI and EXEC. */
export class Transaction {
  readonly queue: CommandQueue;
  /** A command was refused, so EXEC will be. */
  isDoomed = false;
  private anyFlags = 0;
  private allFlags = -1;

  constructor(core: Core) {
    this.queue = new CommandQueue(core.reuse(QueueSupplies));
  }

  /** The memory that it holds, which counts against the client's query buffer limit. */
  get bytes(): number {
    return this.queue.bytes;
  }

  add(command: Command, args: Slice[], flags: number): void {
    if (this.isDoomed) return;
    this.queue.add(command, args);
    this.anyFlags |= flags;
    this.allFlags &= flags;
  }

  /** The flags by which to admit EXEC. */
  flags(ofExec: number): number {
    return (ofExec | (this.anyFlags & SPREAD_BY_ANY)) & (this.allFlags | ~NEEDED_BY_ALL);
  }
}
