import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as keyspace from '@russet/keyspace';
import { readRdb } from '@russet/rdb';
import { createEngine } from 'russet';
import { json } from 'russet/modules';
import { describe, expect, onTestFinished, test } from 'vitest';
import { RDB_FIXTURES } from '../support';

function start(options, create = createEngine) {
  const db = create(options);
  onTestFinished(() => db.close());
  return db;
}

const modulesOf = (db) => db.call('MODULE', 'LIST').map(([, name, , version]) => `${name} ${version}`);

test('`russet` has the modules of Redis 8, and the engine alone has none', () => {
  const db = start();
  expect(modulesOf(db)).toEqual(['ReJSON 80800', 'bf 80800', 'timeseries 80800', 'vectorset 1']);
  expect(db.call('COMMAND', 'LIST', 'FILTERBY', 'MODULE', 'vectorset')).toContain('VSIM');
  expect(db.core.catalog).toBe(start({ config: { hz: 5 } }).core.catalog);
  expect(modulesOf(start({}, keyspace.createEngine))).toEqual([]);
  expect(modulesOf(start({ extensions: [json] }, keyspace.createEngine))).toEqual(['ReJSON 80800']);
});

test('an older Redis has only the modules that it is given, as Redis Stack', () => {
  const config = { 'redis-version': '7.2' };
  expect(modulesOf(start({ config }))).toEqual([]);
  const stack = start({ config, extensions: [json] });
  expect(modulesOf(stack)).toEqual(['ReJSON 80800']);
  expect(stack.call('JSON.SET', 'k', '$', '1')).toBe('OK');
});

test("a user's extension takes the place of one with which it shares a name", () => {
  const get = { name: 'JSON.GET', arity: -1, flags: 'readonly', summary: '', run: ({ reply }) => reply.ok() };
  const db = start({ extensions: [{ name: 'mine', commands: [get] }] });
  expect(db.call('JSON.GET')).toBe('OK');
  expect(modulesOf(db)).toEqual(['bf 80800', 'timeseries 80800', 'vectorset 1', 'mine 1']);
});

test("ACL rules of Redis 8's files are taken, whether or not the commands are here", () => {
  const rules = ['+@search', '-ft.dropindex', '+_ft.config|get', '+@json', '-json.set', '+json.debug|memory'];
  for (const create of [createEngine, keyspace.createEngine])
    expect(start({}, create).call('ACL', 'SETUSER', 'ann', ...rules)).toBe('OK');
  const db = start();
  db.call('ACL', 'SETUSER', 'ann', '~*', '+json.debug|memory');
  expect(db.call('ACL', 'DRYRUN', 'ann', 'JSON.DEBUG', 'MEMORY', 'k')).toBe('OK');
});

describe.skipIf(!RDB_FIXTURES)("Redis's files", () => {
  const file = (name) => readFileSync(join(RDB_FIXTURES, '../modules', `${name}.rdb`));
  const config = { 'enable-debug-command': 'yes' };
  const outline = (rdb) =>
    [...readRdb(rdb)]
      .flatMap(({ kind, body }) => (kind === 'module-aux' ? body.latin1() : kind === 'key' ? kind : []))
      .filter((part, i, parts) => part !== parts[i - 1]);

  test.for([
    'modules',
    'public/dragonfly-redis_json',
    'public/redisjson-backward',
    'public/redisearch-2.6.9_with_vecsim',
    'public/redisearch-8.0_with_vecsim',
  ])('%s loads, and survives a save with any search data in its place', (name) => {
    const lines = [];
    const db = start({ config, rdb: file(name), log: (_, line) => lines.push(line) });
    expect(db.call('DBSIZE')).toBeGreaterThan(0);
    const saved = db.snapshot();
    expect(start({ config, rdb: saved }).call('DEBUG', 'DIGEST')).toBe(db.call('DEBUG', 'DIGEST'));
    expect(outline(saved)).toEqual(outline(file(name)));
    expect(lines.filter((line) => line.includes('search'))).toHaveLength(name.includes('search') ? 1 : 0);
  });
});
