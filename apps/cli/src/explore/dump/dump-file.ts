import type { Slice } from '@russet/bytes';
import { type IndexPage, type KeyPlace, pagesFor } from './key-index';
import type { KeyQuery, Listing } from './listing';
import { type Job, type Origin, type Range, samenessCheck } from './origin';
import type { DumpReader, Summary } from './reader';
import type { Survey } from './survey';
import type { Answer, Request } from './worker';

/** worker.ts as text, which scripts/embed-page.mjs defines: a page opened from a disk can start no other worker. */
declare const WORKER_SCRIPT: string;

type ResultOf<Method extends keyof DumpReader> = Awaited<ReturnType<DumpReader[Method]>>;

class ReaderInWorker {
  private readonly address = URL.createObjectURL(new Blob([WORKER_SCRIPT], { type: 'text/javascript' }));
  private readonly worker = new Worker(this.address);
  private calls = 0;

  /** A cancelled job rejects at once. */
  call<Method extends keyof DumpReader, Partial>(
    job: Job<Partial>,
    method: Method,
    argument: Parameters<DumpReader[Method]>[1],
  ): Promise<ResultOf<Method>> {
    const { worker } = this;
    const id = this.calls++;
    const send = (request: Request) => worker.postMessage(request);
    const listening = new AbortController();
    return new Promise<ResultOf<Method>>((resolve, reject) => {
      const onAnswer = ({ data }: MessageEvent<Answer>) => {
        if (data.id !== id) return;
        if ('result' in data) resolve(data.result as ResultOf<Method>);
        else if ('error' in data) reject(new Error(data.error));
        else job.report(data.done, () => data.partial as Partial);
      };
      const onAbort = () => {
        send({ id });
        reject(job.signal.reason);
      };
      job.signal.throwIfAborted();
      job.signal.addEventListener('abort', onAbort, listening);
      worker.addEventListener('message', onAnswer, listening);
      worker.addEventListener('error', () => reject(new Error('its reader has failed')), listening);
      send({ id, method, argument });
    }).finally(() => listening.abort());
  }

  close(): void {
    this.worker.terminate();
    URL.revokeObjectURL(this.address);
  }
}

/** An RDB file that has been read through once and found sound. Its keys and values stay where they are. */
export class DumpFile {
  private readonly listings = new Map<string, Listing>();
  private readonly surveys = new Map<string, Survey>();

  private constructor(
    private readonly reader: ReaderInWorker,
    readonly origin: Origin,
    readonly summary: Summary,
    private readonly index: IndexPage[],
    /** Rejects if another file has taken its place. */
    readonly checkSameness: () => Promise<void>,
  ) {
    this.surveys.set('', summary.survey);
    if (summary.listing) this.listings.set(idOf(summary.listing[0]), summary.listing[1]);
  }

  static async open(job: Job, origin: Origin): Promise<DumpFile> {
    const reader = new ReaderInWorker();
    const pieces: IndexPage[][] = [];
    const report = (done: number, pages?: () => IndexPage[]) => {
      pieces.push(pages?.() ?? []);
      job.report(done);
    };
    try {
      const check = await samenessCheck(origin);
      const summary = await reader.call({ signal: job.signal, report }, 'open', origin);
      return new DumpFile(reader, origin, summary, [...pieces, summary.index].flat(), check);
    } catch (error) {
      reader.close();
      throw error;
    }
  }

  /** False is certain. */
  mayHold(db: number, name: Slice): boolean {
    return pagesFor(this.index, name).some((page) => page.db === db);
  }

  /** The records of this name, in every database. */
  async locate(job: Job, name: Slice): Promise<KeyPlace[]> {
    const places: KeyPlace[] = [];
    for (const { db, start, end, keys } of pagesFor(this.index, name)) {
      const range = { start, end };
      // A key that is alone may be too large to read only for its name.
      const record = keys === 1 ? range : await this.reader.call(job, 'find', { range, name: name.latin1() });
      if (record) places.push({ db, ...record });
    }
    return places;
  }

  async list(job: Job<Listing>, query: KeyQuery): Promise<Listing> {
    if (!this.summary.keysByDatabase.has(query.db)) return { keys: [], next: undefined };
    const listing = this.listings.get(idOf(query)) ?? (await this.reader.call(job, 'list', query));
    this.listings.set(idOf(query), listing);
    return listing;
  }

  async survey(job: Job<Survey>, prefix: string): Promise<Survey> {
    const survey = this.surveys.get(prefix) ?? (await this.reader.call(job, 'survey', prefix));
    this.surveys.set(prefix, survey);
    return survey;
  }

  divide(job: Job, types: string[]): Promise<[held: Blob, foreign: Blob]> {
    return this.reader.call(job, 'divide', types);
  }

  merge(job: Job, snapshot: Uint8Array<ArrayBuffer>, taken: Range[]): Promise<Blob> {
    return this.reader.call(job, 'merge', { snapshot, taken });
  }

  close(): void {
    this.reader.close();
  }
}

function idOf({ db, filter, after }: KeyQuery): string {
  return JSON.stringify([db, filter, after]);
}
