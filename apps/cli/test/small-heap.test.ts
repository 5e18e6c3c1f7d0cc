// The data lies outside the JavaScript heap, so a value of any size must get by with a small one.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { largeFile } from '../../../packages/rdb/test/large-files';
import { execute, RUSSET, scratchFolder } from './program';

const [NODE, PROGRAM] = RUSSET;

const TOOLS = {
  load: (file) => ['--embedded', file, 'TYPE', 'k'],
  restore: (file) => [
    '--embedded',
    file,
    'EVAL',
    "return redis.call('RESTORE', 'copy', 0, redis.call('DUMP', 'k'))",
    0,
  ],
  check: (file) => ['rdb', 'check', file],
  memory: (file) => ['rdb', 'memory', file],
  json: (file) => ['rdb', 'json', file],
  resp: (file) => ['rdb', 'resp', file],
  diff: (file) => ['rdb', 'diff', file, file],
  convert: (file) => ['rdb', 'convert', file, `${file}.new`],
  inspect: (file) => ['inspect', 'k', '--rdb', file],
};

test.each([
  ['stream with pending entries', 100_000, Object.keys(TOOLS)],
  ['stream of small nodes', 100_000, ['inspect']],
  ['hash with deadlines', 100_000, ['json', 'resp', 'diff']],
  ['sorted set', 100_000, ['json']],
  ['string', 400_000, ['json']],
])('a %s (%i) passes through %j', async (kind, count, tools) => {
  const file = join(scratchFolder(), 'large.rdb');
  writeFileSync(file, largeFile(kind, count));
  for (const tool of tools) {
    const { code, stderr, stdout } = await execute([
      NODE,
      '--max-old-space-size=24',
      PROGRAM,
      ...TOOLS[tool](file),
    ]);
    expect({ tool, code, stderr }).toEqual({ tool, code: 0, stderr: '' });
    expect(stdout).not.toMatch(/^(\(error\)|ERR|OOM|none|$)/);
  }
});
