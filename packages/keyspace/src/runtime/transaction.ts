import type { Slice } from '@russet/bytes';
import { copyArguments } from '../arguments';
import { type Command, Flag } from '../catalog/command';

/** Flags that hold for a transaction only if all its commands have them. */
const NEEDED_BY_ALL = Flag.Loading | Flag.Stale;
/** Flags that hold for it if any has them. */
const SPREAD_BY_ANY = Flag.Write | Flag.ReadOnly | Flag.DenyOom | Flag.MayReplicate | Flag.NoAsyncLoading;

/** The commands between MULTI and EXEC. */
export class Transaction {
  readonly queue: { command: Command; args: Slice[] }[] = [];
  /** The size of the queued arguments. */
  bytes = 0;
  /** A command was refused, so EXEC will be. */
  isDoomed = false;
  private anyFlags = 0;
  private allFlags = -1;

  add(command: Command, args: Slice[], flags: number): void {
    if (this.isDoomed) return;
    this.queue.push({ command, args: copyArguments(args) });
    for (const argument of args) this.bytes += argument.length;
    this.anyFlags |= flags;
    this.allFlags &= flags;
  }

  /** The flags by which to admit EXEC. */
  flags(ofExec: number): number {
    return (ofExec | (this.anyFlags & SPREAD_BY_ANY)) & (this.allFlags | ~NEEDED_BY_ALL);
  }
}
