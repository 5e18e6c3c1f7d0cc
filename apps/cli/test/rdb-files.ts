import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { RDB_FIXTURES } from '../../../tests/support';

export const fixture = (name) => join(RDB_FIXTURES, `${name}.rdb`);

const namesEnding = (suffix) =>
  (RDB_FIXTURES ? readdirSync(RDB_FIXTURES) : [])
    .filter((file) => file.endsWith(suffix))
    .map((file) => file.slice(0, -suffix.length));

export const ALL_FIXTURES = namesEnding('.rdb');
/** Those that Redis 8.8 loads, and whose contents are therefore known. */
export const KNOWN_FIXTURES = namesEnding('.expected.json');

export const expectedOf = (name) =>
  JSON.parse(readFileSync(join(RDB_FIXTURES, `${name}.expected.json`), 'utf8'));

/** What a tool prints when it is run in this process, which is far quicker than starting one. */
export async function outputOf(tool) {
  const chunks = [];
  const spy = vi
    .spyOn(process.stdout, 'write')
    .mockImplementation((data) => chunks.push(Buffer.from(data)) > 0);
  try {
    await tool();
  } finally {
    spy.mockRestore();
  }
  return Buffer.concat(chunks);
}
