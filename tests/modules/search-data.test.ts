import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Slice } from '@russet/bytes';
import { RdbWriter, readRdb } from '@russet/rdb';
import { createEngine, openEngine, startServer } from 'russet';
import { expect, onTestFinished, test } from 'vitest';

// A module's ID, its place beside the keys, one item, and the end.
const INDEXES = '817edfe29dd7b1d01a' + '0201' + '0503696478' + '00';
const DICTIONARIES = '81b1c76dca97b4d001' + '0202' + '0200' + '00';
const FOREIGN = '819e8b5eb3e4544803' + '0201' + '00';

function fileWith(...bodies) {
  const chunks = [];
  const writer = new RdbWriter((chunk) => chunks.push(chunk));
  for (const body of bodies) writer.copy({ kind: 'module-aux', body: new Slice(Buffer.from(body, 'hex')) });
  writer.end();
  return Buffer.concat(chunks);
}

const outline = (db) =>
  [...readRdb(db.snapshot())].flatMap(({ kind, module }) => (kind === 'key' ? kind : (module?.name ?? [])));

test('search data goes through saves, the AOF and a full sync, until another file replaces it', async () => {
  const dir = mkdtempSync(join(tmpdir(), 'russet-search-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const first = await openEngine({ dir, rdb: fileWith(INDEXES, DICTIONARIES) });
  first.call('SET', 'k', 'v');
  await first.close();
  await using primary = await startServer({ dir });
  await using replica = await startServer({ config: { replicaof: `127.0.0.1 ${primary.port}` } });
  await expect.poll(() => outline(replica.engine)).toEqual(['ft_index0', 'key', 'scdtype00']);
  primary.engine.restore(fileWith());
  expect(outline(primary.engine)).toEqual([]);
});

test("any other module's data is refused, and the search data in hand stays", () => {
  const db = createEngine({ rdb: fileWith(INDEXES) });
  expect(() => db.restore(fileWith(DICTIONARIES, FOREIGN))).toThrow('the data of the module notes-RUS');
  expect(outline(db)).toEqual(['ft_index0']);
  db.close();
});
