import { Slice } from '@russet/bytes';
import { RdbError, RdbReader, type RdbRecord } from '@russet/rdb';
import { Estimator } from '../../rdb/memory/estimate';
import { chunksOf, type Job, type Origin } from './origin';

/** What is known of a key without its value. One is reused for all, and so is valid only during its visit. */
export class KeyFacts {
  db = 0;
  name = new Slice();
  /** As TYPE answers. */
  type = '';
  /** Where its record starts. */
  offset = 0;
  memoryBytes = 0;
}

/** Gathers something from the keys that it is shown. */
export interface Collector<Result> {
  add(key: KeyFacts): void;
  result(): Result;
}

interface ScanOptions<Partial> {
  /** Sees every record. For a key, `facts` is about it. */
  visit(record: RdbRecord, facts: KeyFacts): void;
  partial?: () => Partial;
  verifyChecksum?: boolean;
}

/** Reads a whole file in bounded memory, whatever its values hold. Throws `RdbError`. */
export async function scan<Partial>(
  job: Job<Partial>,
  origin: Origin,
  { visit, partial, verifyChecksum = false }: ScanOptions<Partial>,
): Promise<void> {
  const estimator = new Estimator();
  const reader = new RdbReader({ verifyChecksum }, estimator.skimmer);
  const facts = new KeyFacts();
  const drain = () => {
    for (let record = reader.next(); record !== undefined; record = reader.next()) {
      if (record.kind === 'key') {
        facts.db = record.db;
        facts.name = record.key;
        facts.type = record.value.module?.name ?? record.value.typeName;
        facts.offset = record.offset;
        facts.memoryBytes = estimator.estimate(record);
      }
      visit(record, facts);
    }
  };
  if (origin.size < 'REDIS0001'.length) throw new RdbError('corrupt', 'not an RDB file');
  for await (const chunk of chunksOf(job, origin, undefined, partial)) {
    reader.feed(chunk);
    drain();
    if (reader.finished) return;
  }
  reader.end();
  drain();
}
