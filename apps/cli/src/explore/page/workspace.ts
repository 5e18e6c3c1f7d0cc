import { Slice } from '@russet/bytes';
import { readKey } from '@russet/containers/internals';
import type { Engine } from '@russet/keyspace';
import { formatBytes } from '../../common/text';
import { joinListings, KeyLister, type KeyQuery, type Listing } from '../dump/listing';
import type { Job } from '../dump/origin';
import type { UnreadKeys } from '../dump/unread-keys';
import { Connection } from './connection';
import { Guard } from './guard';
import { Workbench } from './workbench';

/** The largest value of a type that the engine lacks whose items are drawn. */
const MOST_FOREIGN_BYTES = 32 * 2 ** 20;

/** The playground or a dump: the keys of an engine, and those that are still in a file, as one set. */
export class Workspace {
  readonly bench: Workbench;
  private readonly connection: Connection;
  private readonly guard: Guard | undefined;
  /** Reading a key takes time, and nothing else may use the engine meanwhile. */
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    readonly engine: Engine,
    readonly unread?: UnreadKeys,
  ) {
    this.connection = new Connection(engine);
    this.bench = new Workbench(this.connection);
    this.guard = unread && new Guard(unread, this.connection);
    this.database = this.databases.find(({ size }) => size > 0)?.index ?? 0;
  }

  get database(): number {
    return this.connection.client.db.index;
  }

  set database(index: number) {
    this.connection.client.db = this.engine.core.databases[index];
  }

  /** The selected one, and all that hold keys. */
  get databases(): { index: number; size: number }[] {
    return this.engine.core.databases
      .map(({ index, table }) => ({ index, size: table.size + (this.unread?.counts.get(index) ?? 0) }))
      .filter(({ index, size }) => size > 0 || index === this.database);
  }

  /** `inFile` is the file's answer to the same query. */
  list(query: KeyQuery, inFile: Listing): Listing {
    const { core } = this.engine;
    const db = core.databases[query.db];
    const { dict, heap } = db.table;
    const lister = new KeyLister(query);
    const key = { db: query.db, name: new Slice(), type: '' };
    dict.forEach((ref) => {
      readKey(heap, ref, key.name);
      lister.add(key);
    });
    const listing = lister.result();
    core.atomically(() => {
      for (const listed of listing.keys) {
        const entry = db.findStored(Slice.fromLatin1(listed.name));
        if (entry) listed.type = core.catalog.types.of(entry).name;
      }
    });
    return joinListings(query, listing, this.unread?.withoutTaken(inFile) ?? inFile);
  }

  /** Turns the workbench to a key. */
  open(job: Job, db: number, name: Slice): Promise<void> {
    return this.inTurn(async () => {
      const { unread, bench } = this;
      await unread?.read(job, name);
      const place = unread?.find(db, name);
      if (place && place.end - place.start > MOST_FOREIGN_BYTES)
        throw new Error(`${place.refusal}, and it takes over ${formatBytes(MOST_FOREIGN_BYTES)}`);
      const record = place && (await unread?.recordAt(place));
      if (place && !record?.value.module) throw new Error(place.refusal);
      this.database = db;
      if (record) bench.lookAtStored(name, record.value);
      else bench.look(name);
    });
  }

  /** If a line's keys cannot be read, the log says so, and the lines after it do not run. */
  perform(job: Job, lines: string[]): Promise<void> {
    return this.inTurn(async () => {
      const { guard, bench, connection } = this;
      if (!guard) return void bench.perform(lines);
      for (const [index, line] of lines.entries()) {
        const last = connection.log.at(-1);
        try {
          await guard.run(job, line, () => bench.perform([line]));
        } catch (error) {
          const reply = [`Not run: ${job.signal.aborted ? 'cancelled' : (error as Error).message}`];
          const rest = lines.slice(connection.log.at(-1) === last ? index : index + 1);
          for (const line of rest) connection.record({ line, reply, isError: true });
          return;
        }
      }
    });
  }

  /** Every key, as an RDB file. */
  save(job: Job): Promise<Blob> {
    return this.inTurn(async () => this.unread?.save(job) ?? new Blob([this.engine.snapshot() as BlobPart]));
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.turn.then(work);
    this.turn = result.catch(() => {});
    return result;
  }
}
