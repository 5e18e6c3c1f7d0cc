import assert from 'node:assert/strict';
import type { Random } from '@russet/bytes/internals';
import { type Core, SlicedSave } from '@russet/keyspace/host';
import { readRdb } from '@russet/rdb';
import { contentsOf, describeStored } from './contents';

const SLICE_BYTES = [1, 16, 100, 4000];

/**
 * Keeps a save open under the fuzzer's calls, so that a command that slips past the gate spoils one. Slices are so
 * small that every value outside a listpack is saved in several, with calls between them.
 */
export class RollingSnapshots {
  private save: SlicedSave | undefined = undefined;
  private expected: [string, string][] = [];
  private chunks: Uint8Array[] = [];
  /** The most steps between two calls. With none, every key meets its first change unsaved. */
  private pace = 0;

  constructor(
    private readonly core: Core,
    private readonly random: Random,
  ) {}

  /** Ends the open save, checks it, and starts the next. */
  roll(): void {
    const { core, random } = this;
    this.finish();
    this.expected = Object.entries(contentsOf(core));
    this.chunks = [];
    this.pace = [0, 4, 30][random.below(3)];
    const sliceBytes = SLICE_BYTES[random.below(SLICE_BYTES.length)];
    this.save = new SlicedSave(core, (chunk) => this.chunks.push(chunk), { sliceBytes, version: 14 });
  }

  advance(): void {
    for (let steps = this.random.below(this.pace + 1); steps > 0; steps--) this.save?.step(0);
  }

  finish(): void {
    if (this.save === undefined) return;
    this.save.step(Number.POSITIVE_INFINITY);
    const saved: [string, string][] = [];
    for (const record of readRdb(this.chunks)) {
      if (record.kind === 'key')
        saved.push([`${record.db} ${record.key.latin1()}`, describeStored(record.value, record.expiresAt)]);
    }
    assert.deepEqual(saved.sort(), this.expected.sort());
  }
}
