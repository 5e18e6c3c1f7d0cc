import { readFileSync } from 'node:fs';
import { connect } from '@russet/resp/client';
import { expect, onTestFinished, test } from 'vitest';
import { serverCatalog } from '../apps/server/src/features';
import { ABSENT_COMMANDS } from '../scripts/reference/absent-commands';
import { referencePages } from '../scripts/reference/pages';
import { typeFiles } from '../scripts/reference/types';
import { REDIS_SERVER, startRedis } from './support';

const generated = Object.entries({ ...referencePages(), ...typeFiles() });

test.for(generated)('%s is what `npm run docs:reference` writes', ([path, text]) => {
  expect(readFileSync(new URL(`../${path}`, import.meta.url), 'utf8')).toBe(text);
});

test.skipIf(!REDIS_SERVER)("the absent commands are exactly Redis's less ours", async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.close());
  const client = await connect({ port: redis.port });
  const theirs = (await client.call('COMMAND', 'LIST')).map((name) => String(name).toLowerCase());
  client.close();
  const has = (name) => serverCatalog().named(name) !== undefined;
  // An absent command stands for its subcommands.
  const absent = theirs.filter((name) => !has(name) && (!name.includes('|') || has(name.split('|')[0])));
  expect(Object.values(ABSENT_COMMANDS).flat().sort()).toEqual(absent.sort());
});
