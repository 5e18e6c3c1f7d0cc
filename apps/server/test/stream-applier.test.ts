import { Client, createEngine } from '@russet/keyspace/host';
import { encodeCommand } from '@russet/resp';
import { expect, onTestFinished, test } from 'vitest';
import { StreamApplier } from '../src/replication/stream-applier';

test("a replica stops between its primary's commands when its turn is over, and keeps the history exact", () => {
  const db = createEngine();
  onTestFinished(() => db.close());
  let recorded = '';
  const applier = new StreamApplier(new Client(db.core, 'primary'), {
    append(bytes) {
      recorded += bytes;
    },
  });
  const stream = Buffer.concat(
    ['INCR n', 'MULTI', 'INCR n', 'INCR n', 'EXEC', 'INCR n'].map((line) => encodeCommand(line.split(' '))),
  );
  applier.feed(new Uint8Array(stream));
  const seen = new Set();
  while (!applier.apply(0)) seen.add(db.call('GET', 'n'));
  expect([...seen]).toEqual(['1', '3', '4']);
  expect(recorded).toBe(String(stream));
});
