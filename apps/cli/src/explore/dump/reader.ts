import { Slice } from '@russet/bytes';
import type { RdbRecord } from '@russet/rdb';
import { type IndexPage, IndexWriter } from './key-index';
import { KeyLister, type KeyQuery, type Listing } from './listing';
import { blobOf, type Job, type Origin, type Range, samenessCheck } from './origin';
import { Roster } from './roster';
import { type Collector, type KeyFacts, scan } from './scan';
import { cut, divide, extend, merge, type Outline, UNCHECKED_END } from './splice';
import { type Survey, Surveyor } from './survey';

/** What one pass over a file tells. */
export interface Summary {
  version: number;
  /** In Unix milliseconds, or 0 if the file does not say. */
  savedAt: number;
  /** Those after the end record, such as the commands of an AOF. */
  trailingBytes: number;
  keysByDatabase: Map<number, number>;
  /** The header and the hash templates, without which a key's record cannot be read. */
  preamble: Uint8Array;
  /** The records of its function libraries. */
  functions: Uint8Array;
  survey: Survey;
  /** The first page of its first database, if it has keys. */
  listing: [KeyQuery, Listing] | undefined;
  /** The rest of the index, whose other pages came as partial results. */
  index: IndexPage[];
}

/** Answers questions about one file, and holds none of its values. It runs in a worker. */
export class DumpReader {
  private origin: Origin = new Blob();
  private checkSameness = async () => {};
  private preamble = new Uint8Array();
  private readonly roster = new Roster();
  private readonly outline: Outline = {
    version: 0,
    header: { start: 0, end: 0 },
    opening: { start: 0, end: 0 },
    databases: { start: 0, end: 0 },
    superseded: [],
  };

  /** Comes first, and once. Throws `RdbError` for a file that is not sound. */
  async open(job: Job<IndexPage[]>, origin: Origin): Promise<Summary> {
    this.origin = origin;
    this.checkSameness = await samenessCheck(origin);
    const index = new IndexWriter();
    const surveyor = new Surveyor('');
    const keysByDatabase = new Map<number, number>();
    const preamble: Range[] = [];
    const functions: Range[] = [];
    let lister: KeyLister | undefined;
    let savedAt = 0;
    let trailingBytes = 0;
    const visit = (record: RdbRecord, key: KeyFacts) => {
      if (record.kind === 'key') {
        lister ??= new KeyLister({ db: key.db, filter: '' });
        keysByDatabase.set(key.db, (keysByDatabase.get(key.db) ?? 0) + 1);
        index.add(record);
        lister.add(key);
        surveyor.add(key);
        this.roster.add(key);
        return;
      }
      this.note(record);
      if (record.kind === 'header' || record.kind === 'template') extend(preamble, record);
      else if (record.kind === 'function') extend(functions, record);
      else if (record.kind === 'end') trailingBytes = origin.size - record.offset - record.size;
      else if (record.kind === 'database-size') this.roster.expect(record.keys);
      else if (record.kind === 'aux' && record.name.is('ctime') && /^\d{1,12}$/.test(`${record.value}`))
        savedAt = Number(`${record.value}`) * 1000;
    };
    await scan(job, origin, { visit, partial: () => index.takePages(), verifyChecksum: true });
    index.endPage();
    const bytesOf = async (ranges: Range[]) =>
      new Uint8Array(await (await cut(origin, ranges)).arrayBuffer());
    this.preamble = await bytesOf(preamble);
    return {
      version: this.outline.version,
      savedAt,
      trailingBytes,
      keysByDatabase,
      preamble: this.preamble,
      functions: await bytesOf(functions),
      survey: surveyor.result(),
      listing: lister && [lister.query, lister.result()],
      index: index.takePages(),
    };
  }

  /** The record of a key among those in a range. */
  async find(job: Job, { range, name }: { range: Range; name: string }): Promise<Range | undefined> {
    const { preamble } = this;
    const sought = Slice.fromLatin1(name);
    let found: Range | undefined;
    const visit = (record: RdbRecord) => {
      if (record.kind !== 'key' || !record.key.equals(sought)) return;
      const start = range.start + record.offset - preamble.length;
      found = { start, end: start + record.size };
    };
    const file = new Blob([preamble, await blobOf(this.origin, range), UNCHECKED_END]);
    await scan(job, file, { visit }).finally(this.checkSameness);
    return found;
  }

  list(job: Job<Listing>, query: KeyQuery): Promise<Listing> {
    return this.collect(job, new KeyLister(query));
  }

  survey(job: Job<Survey>, prefix: string): Promise<Survey> {
    return this.collect(job, new Surveyor(prefix));
  }

  divide(job: Job, types: string[]): Promise<[held: Blob, foreign: Blob]> {
    return divide(job, this.origin, types);
  }

  merge(job: Job, changes: Parameters<typeof merge>[3]): Promise<Blob> {
    return merge(job, this.origin, this.outline, changes).finally(this.checkSameness);
  }

  private note(record: RdbRecord): void {
    const { outline } = this;
    const { kind, offset, size } = record;
    if (kind === 'header') {
      outline.version = record.version;
      outline.header.end = outline.opening.start = size;
    }
    if (kind === 'aux' || kind === 'function') extend(outline.superseded, record);
    if ((kind === 'select' || kind === 'end') && outline.opening.end === 0)
      outline.opening.end = outline.databases.start = offset;
    if (kind === 'end') outline.databases.end = offset;
  }

  private async collect<Result>(job: Job<Result>, collector: Collector<Result>): Promise<Result> {
    const visit = (record: RdbRecord, key: KeyFacts) => record.kind === 'key' && collector.add(key);
    if (this.roster.isComplete) this.roster.showTo(collector);
    else
      await scan(job, this.origin, { visit, partial: () => collector.result() }).finally(this.checkSameness);
    return collector.result();
  }
}
