import { open } from 'node:fs/promises';
import { globMatches, type Slice } from '@russet/bytes';
import { type KeyRecord, RdbError, RdbReader, type RdbRecord } from '@russet/rdb';

interface Filters {
  db?: number[];
  type?: string[];
  pattern?: Slice;
}

/** May return a promise, to hold the reading back. The record is valid until that settles. */
type Visitor<Item> = (item: Item) => Promise<void> | void;

const CHUNK_BYTES = 512 * 1024;
const SMALLEST_FILE_WITH_PROGRESS = 4 * 1024 * 1024;

/** An RDB file, read through filters. */
export class Source {
  private isStopped = false;

  constructor(
    readonly path: string,
    private readonly filters: Filters = {},
    /** Whether the command writes its output while it reads, which a bar on the same terminal would garble. */
    private readonly streamsOutput = false,
  ) {}

  get isFiltered(): boolean {
    const { db, type, pattern } = this.filters;
    return Boolean(db || type || pattern);
  }

  /** Visits the keys that pass the filters, and every record that is not a key. */
  async read(activity: string, visit: Visitor<RdbRecord>): Promise<void> {
    const reader = new RdbReader();
    const drain = async () => {
      for (let record = reader.next(); record !== undefined; record = reader.next()) {
        const pending = record.kind !== 'key' || this.accepts(record) ? visit(record) : undefined;
        if (pending) await pending;
        if (this.isStopped) return;
      }
    };
    try {
      for await (const chunk of this.chunks(activity)) {
        reader.feed(chunk);
        await drain();
        if (this.isStopped) return;
      }
      reader.end();
      await drain();
    } catch (cause) {
      throw cause instanceof RdbError ? new Error(`${this.path}: ${cause.message}`, { cause }) : cause;
    }
  }

  readKeys(activity: string, visit: Visitor<KeyRecord>): Promise<void> {
    return this.read(activity, (record) => (record.kind === 'key' ? visit(record) : undefined));
  }

  /** Ends the reading after the present record, leaving the rest of the file unchecked. */
  stop(): void {
    this.isStopped = true;
  }

  private accepts(record: KeyRecord): boolean {
    const { db, type, pattern } = this.filters;
    if (db && !db.includes(record.db)) return false;
    const { typeName, module } = record.value;
    if (type && !type.some((name) => name === typeName || name === module?.name)) return false;
    return !pattern || pattern.is('*') || globMatches(pattern, record.key);
  }

  /** Two buffers take turns, so that the next chunk is being read while this one is parsed. */
  private async *chunks(activity: string): AsyncGenerator<Uint8Array> {
    const file = await open(this.path);
    const stats = await file.stat();
    const bar = await this.startProgress(activity, stats.size);
    try {
      if (stats.isDirectory()) throw new Error(`${this.path} is a directory`);
      const readInto = (buffer: Uint8Array) => file.read(buffer, 0, CHUNK_BYTES, null);
      let spare: Uint8Array = new Uint8Array(CHUNK_BYTES);
      for (let reading = readInto(new Uint8Array(CHUNK_BYTES)); ; ) {
        const { bytesRead, buffer } = await reading;
        if (bytesRead === 0) return;
        reading = readInto(spare);
        // Its failure is met at the next turn.
        reading.catch(() => {});
        spare = buffer;
        yield buffer.subarray(0, bytesRead);
        bar?.increment(bytesRead);
      }
    } finally {
      bar?.stop();
      await file.close();
    }
  }

  private async startProgress(activity: string, size: number) {
    const isWatched = process.stderr.isTTY && !(this.streamsOutput && process.stdout.isTTY);
    if (!isWatched || size < SMALLEST_FILE_WITH_PROGRESS) return undefined;
    const { SingleBar, Presets } = (await import('cli-progress')).default;
    const format = '{activity} {bar} {percentage}%, {eta_formatted} left';
    const bar = new SingleBar(
      { format, clearOnComplete: true, linewrap: true, barsize: 30 },
      Presets.shades_classic,
    );
    bar.start(size, 0, { activity });
    return bar;
  }
}
