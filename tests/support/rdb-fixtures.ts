import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { RDB_FIXTURES } from './real-redis';

const EXPECTED = '.expected.json';

/** The fixtures that come with what Redis 8.8 made of them. */
export const FIXTURE_NAMES = (RDB_FIXTURES ? readdirSync(RDB_FIXTURES) : [])
  .filter((file) => file.endsWith(EXPECTED))
  .map((file) => file.slice(0, -EXPECTED.length));

/** Later than every expiry that the expected files treat as past, and before all the others. */
export const FIXTURE_TIME = 1_798_741_200_000;

export function fixtureBytes(name: string): Uint8Array {
  return readFileSync(join(RDB_FIXTURES as string, `${name}.rdb`));
}

export function fixtureContents(name: string) {
  const { functions, keys } = JSON.parse(readFileSync(join(RDB_FIXTURES as string, name + EXPECTED), 'utf8'));
  return { functions, keys };
}
