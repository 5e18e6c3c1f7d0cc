import assert from 'node:assert/strict';
import { type Core, Snapshot } from '@russet/keyspace/host';
import { contentsOf, describe, saveEntry } from './contents';

/** Keeps a snapshot open under the fuzzer's calls, so that a command that slips past the gate spoils one. */
export class RollingSnapshots {
  private snapshot: Snapshot | undefined = undefined;
  private expected: [string, string][] = [];
  private saved: [string, string][] = [];

  constructor(private readonly core: Core) {}

  /** Ends the open snapshot, checks it, and starts the next. */
  roll(): void {
    this.finish();
    this.expected = Object.entries(contentsOf(this.core));
    this.saved = [];
    this.snapshot = new Snapshot(this.core, (index, entry) => {
      this.saved.push([`${index} ${entry.key().latin1()}`, describe(saveEntry(entry))]);
    });
  }

  finish(): void {
    this.snapshot?.run(Number.POSITIVE_INFINITY);
    assert.deepEqual(this.saved.sort(), this.expected.sort());
  }
}
