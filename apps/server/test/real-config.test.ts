import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '@russet/resp/client';
import { quoteWord } from '@russet/storage';
import { describe, expect, onTestFinished, test } from 'vitest';
import { REDIS_7_SERVER, REDIS_SERVER, startRedis, VALKEY_SERVER } from '../../../tests/support';
import { serverCatalog } from '../src/features';
import { configure } from './configure';
import { folderWith } from './wire';

async function start(program, flags = []) {
  const server = await startRedis(flags, program);
  onTestFinished(server.close);
  const client = await connect({ port: server.port });
  onTestFinished(() => client.close());
  const list = (await client.send(['CONFIG', 'GET', '*'])).map(String);
  const settings = new Map(list.flatMap((name, i) => (i % 2 ? [] : [[name, list[i + 1]]])));
  return { ...server, settings, users: (await client.send(['ACL', 'LIST'])).map(String) };
}

describe.for([
  ['Redis 8.8', REDIS_SERVER],
  ['Redis 7.0', REDIS_7_SERVER],
  ['Valkey 9', VALKEY_SERVER],
])('%s', ([, program]) => {
  test.skipIf(!program)(
    'every setting of its own loads, and it starts from what Russet then rewrites',
    async () => {
      const { settings, users } = await start(program);
      const lines = [...settings].map(([name, value]) => `${name} ${quoteWord(value)}`);
      const folder = folderWith({ 'redis.conf': [...lines, ...users].join('\n') });
      const { call, get } = configure(folder, '--save', '60 1 300 10');
      const expected = { ...Object.fromEntries(settings), dir: folder, save: '60 1 300 10' };
      expect(Object.fromEntries([...settings.keys()].map((name) => [name, get(name)]))).toEqual(expected);

      call('CONFIG REWRITE');
      const path = join(folder, 'redis.conf');
      const isForeign = (line) =>
        /^port /.test(line) || !settings.has(line.replace(/^user .*/, 'dir').split(' ')[0]);
      const rewritten = readFileSync(path, 'utf8').split('\n');
      writeFileSync(path, rewritten.filter((line) => !isForeign(line)).join('\n'));
      const again = await start(program, ['--include', path]);
      expect(Object.fromEntries(again.settings)).toEqual({ ...expected, port: `${again.port}` });
    },
  );
});

test.skipIf(!REDIS_SERVER)('settings without effect have the defaults of Redis 8.8', async () => {
  const { settings } = await start(REDIS_SERVER);
  const listed = [...serverCatalog().settings].filter(([, { ignored, hidden }]) => ignored && !hidden);
  expect(listed.length).toBeGreaterThan(50);
  for (const [name, { type, default: value }] of listed)
    expect(type.format(value), name).toBe(settings.get(name));
});
