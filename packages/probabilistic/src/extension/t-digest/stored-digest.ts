import type { Slice } from '@russet/bytes/internals';
import type { Call } from '@russet/keyspace';
import type { BlockVisitor } from '../../memory/region';
import type { TDigest } from '../../t-digest/t-digest';

/**
 * In Redis a read or a save merges the waiting values, which changes every later estimate, and replicas never hear of it.
 * Here it merges a copy. The next write adopts the copy, and first sends the feed a TDIGEST.CDF, which makes a replay
 * adopt one too. Any other copy that a replica has made for its own readers is dropped.
 */
export class StoredDigest {
  /** Whether the primary has merged what `copy` has. */
  isCopyAgreed = false;
  private copy: TDigest | undefined = undefined;

  constructor(private written: TDigest) {}

  /** As Redis would hold it now. */
  get current(): TDigest {
    return this.copy ?? this.written;
  }

  merged(): TDigest {
    if (this.current.needsMerging) {
      this.copy = this.written.clone();
      this.copy.mergeWaiting();
      this.copy.trim();
    }
    return this.current;
  }

  /** Must come before each change that builds on the old values, and after all that can refuse the command. */
  settle(call: Call, key: Slice, command: readonly Slice[]): TDigest {
    const isAdopted = this.copy !== undefined && (this.isCopyAgreed || !call.isReplaying);
    if (isAdopted) {
      call.propagateAll(['TDIGEST.CDF', key, 0]);
      call.propagateAll(command);
    }
    return this.keep(isAdopted ? this.current : this.written);
  }

  /** Frees the other of the two. */
  keep(kept: TDigest): TDigest {
    (kept === this.written ? this.copy : this.written)?.centroids.free();
    this.written = kept;
    this.copy = undefined;
    this.isCopyAgreed = false;
    return kept;
  }

  /** So that no change can fail half way, whichever of the two it goes to. */
  makeRoom(values: number): void {
    this.written.requireWeight(values);
    this.written.makeRoom(values);
    this.copy?.makeRoom(values);
  }

  check(): void {
    this.written.check();
    this.copy?.check();
  }

  visitBlocks(visit: BlockVisitor): void {
    this.written.visitBlocks(visit);
    this.copy?.visitBlocks(visit);
  }
}
