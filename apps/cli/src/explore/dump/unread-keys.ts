import type { Slice } from '@russet/bytes';
import { type Core, RdbLoader, saveRdb } from '@russet/keyspace/host';
import { type KeyRecord, RdbError, readRdb, VALKEY_VERSION } from '@russet/rdb';
import type { DumpFile } from './dump-file';
import type { KeyPlace } from './key-index';
import type { Listing } from './listing';
import { bytesOf, chunksOf, type Job } from './origin';
import { selectRecord, UNCHECKED_END } from './splice';

/** The newest format that Valkey's files can take records from. */
const SHARED_WITH_VALKEY = 11;

/** Feeds an engine a file in parts. If it fails, the key that it was at is not stored. */
export async function load(core: Core, ...parts: (Uint8Array | AsyncIterable<Uint8Array>)[]): Promise<void> {
  const loader = new RdbLoader(core, { policy: 'append' });
  try {
    for (const part of parts) {
      if (part instanceof Uint8Array) loader.feed(part);
      else for await (const chunk of part) loader.feed(chunk);
    }
    loader.finish();
  } finally {
    loader.abort();
  }
}

/** The keys of a file that an engine has yet to take. Once it has taken one, the file's copy counts for nothing. */
export class UnreadKeys {
  /** Those left, by database. */
  readonly counts: Map<number, number>;
  /** By name, the records of the keys that have been looked for. */
  private readonly located = new Map<string, KeyPlace[]>();
  /** By where they start. */
  private readonly taken = new Map<number, KeyPlace>();
  private readonly refusals = new Map<number, string>();

  constructor(
    readonly file: DumpFile,
    readonly core: Core,
    /** Whether these are only the keys that the engine cannot hold, and it has all the others. */
    readonly areForeign: boolean,
  ) {
    this.counts = new Map(file.summary.keysByDatabase);
  }

  get count(): number {
    return [...this.counts.values()].reduce((sum, count) => sum + count, 0);
  }

  /** Until its name has been `read`, this can be true of a key that does not exist. */
  mayHold(db: number, name: Slice): boolean {
    return this.located.has(name.latin1()) ? this.find(db, name) !== undefined : this.file.mayHold(db, name);
  }

  /** Where a key is that `read` has left in the file, and why. */
  find(db: number, name: Slice): (KeyPlace & { refusal: string | undefined }) | undefined {
    const place = this.placesOf(name).find((each) => each.db === db);
    return place && { ...place, refusal: this.refusals.get(place.start) };
  }

  /** Gives the engine the keys of this name in every database, as a command may move or copy between them. */
  async read(job: Job, name: Slice): Promise<void> {
    const { origin, summary } = this.file;
    if (!this.located.has(name.latin1())) this.located.set(name.latin1(), await this.file.locate(job, name));
    for (const place of this.placesOf(name).filter(({ start }) => !this.refusals.has(start))) {
      await this.file.checkSameness();
      try {
        await load(
          this.core,
          summary.preamble,
          selectRecord(place.db),
          chunksOf(job, origin, place),
          UNCHECKED_END,
        );
        this.taken.set(place.start, place);
        this.counts.set(place.db, (this.counts.get(place.db) as number) - 1);
      } catch (error) {
        if (!(error instanceof RdbError)) throw error;
        this.refusals.set(place.start, error.reason);
      }
    }
  }

  /** A key as it is stored. */
  async recordAt(place: KeyPlace): Promise<KeyRecord> {
    const { origin, summary } = this.file;
    await this.file.checkSameness();
    const bytes = await bytesOf(origin, place);
    const records = [...readRdb([summary.preamble, bytes, UNCHECKED_END])];
    return records.find((record) => record.kind === 'key') as KeyRecord;
  }

  withoutTaken({ keys, next }: Listing): Listing {
    return { keys: keys.filter(({ offset }) => !this.taken.has(offset as number)), next };
  }

  /** A file of the engine's keys and these. */
  async save(job: Job): Promise<Blob> {
    const version = this.file.summary.version === VALKEY_VERSION ? SHARED_WITH_VALKEY : undefined;
    const chunks: BlobPart[] = [];
    saveRdb(this.core, (chunk) => chunks.push(chunk as BlobPart), { version });
    const taken = [...this.taken.values()];
    return this.file.merge(job, new Uint8Array(await new Blob(chunks).arrayBuffer()), taken);
  }

  private placesOf(name: Slice): KeyPlace[] {
    return (this.located.get(name.latin1()) ?? []).filter(({ start }) => !this.taken.has(start));
  }
}
