import { json } from '@russet/json/extension';
import { readRdb } from '@russet/rdb';
import { describe, expect, test } from 'vitest';
import { replayRecordings } from '../../../tests/support/recorded';
import { fixture, start } from './support';

describe('the replies of Redis 8.8', () => replayRecordings(JSON.parse(fixture('recorded.json')), [json]));

describe('a file of Redis 8.8', () => {
  const rdb = fixture('redis-8.8.rdb');
  replayRecordings(JSON.parse(fixture('redis-8.8.rdb.json')), [json], { rdb });

  test('is saved to the same bytes', () => {
    const bodies = (file) =>
      Object.fromEntries(
        [...readRdb(file)].flatMap(({ kind, key, value }) =>
          kind === 'key' ? [[key, value.body.latin1()]] : [],
        ),
      );
    expect(Object.keys(bodies(rdb))).toHaveLength(9);
    expect(bodies(start({ rdb }).snapshot())).toEqual(bodies(rdb));
  });
});

test('the commands are declared as in Redis', () => {
  const commands = JSON.parse(fixture('commands.json'));
  const db = start();
  const flat = (value) => (value.constructor === Object ? Object.entries(value).flat().map(flat) : value);
  expect(db.call('COMMAND', 'LIST', 'FILTERBY', 'MODULE', 'ReJSON')).toHaveLength(commands.length);
  for (const { keySpecs, ...info } of commands)
    expect(db.call('COMMAND', 'INFO', info.name)).toEqual([[...Object.values(info), keySpecs.map(flat), []]]);
});
