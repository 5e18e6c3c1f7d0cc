import { chmodSync, copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '@russet/resp/client';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { RDB_FIXTURES, REDIS_SERVER, startRedis } from '../../../tests/support';
import { check } from '../src/rdb/check';
import { convert } from '../src/rdb/convert';
import { diff } from '../src/rdb/diff';
import { json } from '../src/rdb/json';
import { memory } from '../src/rdb/memory';
import { resp } from '../src/rdb/resp';
import { Source } from '../src/rdb/source';
import { russet, scratchFolder } from './program';
import { ALL_FIXTURES, expectedOf, fixture, KNOWN_FIXTURES, outputOf } from './rdb-files';

const REPORT = { top: 20, separators: ':', depth: 1, format: 'csv' };
const REFUSED = {
  'hdt-stream_listpacks_1': /120 entries.*key "trim", offset \d+/,
  'replicator-function': /function.*offset \d+/i,
  'replicator-module': /module.*offset \d+/i,
};

const linesOf = (output) => String(output).split('\n').filter(Boolean);
const latin1 = (text) =>
  (text.base64 ? Buffer.from(text.base64, 'base64') : Buffer.from(text)).toString('latin1');
const byFirst = (a, b) => (a[0] < b[0] ? -1 : 1);

/** A line of `rdb json` in the schema of the expected files. */
const AS_EXPECTED = {
  string: latin1,
  list: (items) => items.map(latin1),
  set: (items) => items.map(latin1).sort(),
  zset: (items) =>
    items.map(([member, score]) => [
      latin1(member),
      expect.stringMatching(score === 0 ? /^-?0$/ : `^${score}$`.replace('+', '\\+')),
    ]),
  hash: (items) =>
    items
      .filter(([, , deadline = Infinity]) => deadline > Date.now())
      .map(([field, value, ...deadline]) => [latin1(field), latin1(value), ...deadline])
      .sort(byFirst),
  stream: ({ entries, lastId }) =>
    expect.objectContaining({
      lastId,
      entries: entries.map(({ id, fields }) => [id, fields.flat().map(latin1)]),
    }),
  array: ({ elements }) =>
    expect.objectContaining({ elements: elements.map(([at, text]) => [at, latin1(text)]) }),
  module: () => null,
};

describe.skipIf(!RDB_FIXTURES)('over the fixtures', () => {
  test.each(ALL_FIXTURES)('every tool handles %s, or names the cause', async (name) => {
    const source = new Source(fixture(name));
    const copy = join(scratchFolder(), 'copy.rdb');
    const tools = [
      () => check(source),
      () => json(source),
      () => resp(source),
      () => memory(source, REPORT),
      () => convert(source, copy, { rdbVersion: 14 }),
    ];
    if (name in REFUSED) {
      for (const tool of tools) await expect(outputOf(tool)).rejects.toThrow(REFUSED[name]);
      return;
    }
    for (const tool of tools) await outputOf(tool);
    expect(String(await outputOf(() => diff(source, new Source(copy))))).toMatch(
      /^0 removed, 0 added, 0 changed/,
    );
  });

  test.each(KNOWN_FIXTURES)('json has what Redis loads from %s', async (name) => {
    const lines = linesOf(await outputOf(() => json(new Source(fixture(name))))).map((line) =>
      JSON.parse(line),
    );
    const byName = new Map(lines.map((line) => [`${line.db} ${latin1(line.key)}`, line]));
    const { keys, expired } = expectedOf(name);
    expect([...byName.keys()].sort()).toEqual(
      [...new Set([...keys, ...expired].map(({ db, key }) => `${db} ${key}`))].sort(),
    );
    for (const { db, key, expireAt, value } of keys) {
      const line = byName.get(`${db} ${key}`);
      expect([expireAt, value], key).toEqual([line.expiresAt, AS_EXPECTED[line.type](line.value)]);
    }
  });

  test('filters combine', async () => {
    const flags = ['--db', '0', '--db', '1,2', '--type', 'Hash,list', '--pattern', '*1*'];
    const { stdout } = await russet(['rdb', 'json', fixture('gen88-mixed'), ...flags]);
    const wanted = expectedOf('gen88-mixed').keys.filter(
      ({ db, type, key }) => db < 3 && /hash|list/.test(type) && key.includes('1'),
    );
    expect(wanted).not.toEqual([]);
    expect(
      linesOf(stdout)
        .map((line) => JSON.parse(line).key)
        .sort(),
    ).toEqual(wanted.map(({ key }) => key).sort());
  });

  test('check describes a sound file, and gives the place of damage', async () => {
    expect(await russet(['rdb', 'check', fixture('gen88-functions')])).toMatchObject({
      stdout: expect.stringMatching(
        /^OK: RDB version 14, from Redis 8.8.0, 437 B, checksum matches\ndb 0: 1 key/,
      ),
      code: 0,
    });
    const bytes = readFileSync(fixture('gen88-hashes'));
    const file = join(scratchFolder(), 'damaged.rdb');
    for (const [contents, cause] of [
      [bytes.subarray(0, 5000), /cut short at 5000 bytes \(key ".*", offset \d+\)\n$/],
      [Buffer.concat([bytes.subarray(0, -8), Buffer.alloc(8, 1)]), /the checksum is/],
      ['', /cut short at 0 bytes/],
    ]) {
      writeFileSync(file, contents);
      expect(await russet(['rdb', 'check', file])).toEqual({
        stdout: '',
        stderr: expect.stringMatching(cause),
        code: 1,
      });
    }
  });

  test('convert leaves an earlier output alone when it fails, and keeps a file private', async () => {
    const folder = scratchFolder();
    const [input, output] = [join(folder, 'in.rdb'), join(folder, 'out.rdb')];
    copyFileSync(fixture('gen88-hash-ttl'), input);
    chmodSync(input, 0o600);
    writeFileSync(output, 'earlier');
    const failed = await russet(['rdb', 'convert', input, output, '--rdb-version', 11]);
    expect(failed).toMatchObject({
      stderr: expect.stringContaining('cannot hold a hash field with a TTL'),
      code: 1,
    });
    expect([readdirSync(folder), readFileSync(output, 'utf8')]).toEqual([['in.rdb', 'out.rdb'], 'earlier']);
    expect((await russet(['rdb', 'convert', input, output, '--rdb-version', 12])).code).toBe(0);
    expect([readFileSync(output, 'latin1').slice(0, 9), statSync(output).mode & 0o777]).toEqual([
      'REDIS0012',
      0o600,
    ]);
  });
});

describe.skipIf(!REDIS_SERVER)('with Redis', () => {
  let redis = { dir: '' };
  let client = { call: null };
  beforeAll(async () => {
    redis = await startRedis();
    client = await connect(redis.url);
  });
  afterAll(() => redis.close());

  /** The file that Redis saves after these commands, from empty. */
  async function saved(commands) {
    await Promise.all(
      [['FLUSHALL'], ['FUNCTION', 'FLUSH'], ...commands].map((command) => client.send(command)),
    );
    return snapshot();
  }

  async function snapshot() {
    await client.call('SAVE');
    const file = join(scratchFolder(), 'saved.rdb');
    copyFileSync(join(redis.dir, 'dump.rdb'), file);
    return file;
  }

  const words = (script) => script.split('; ').map((command) => command.split(' '));

  test('diff tells contents apart, but not encodings', async () => {
    const first = await saved(
      words('MSET gone 1 value 1 ttl 1 type 1; RPUSH order a b; SADD set 1 2 3; HSET hash a 1 b 2'),
    );
    const second = await saved(
      words(
        'MSET new 1 value 2 ttl 1; EXPIRE ttl 999; RPUSH type 1; RPUSH order b a; SADD set x 3 1 2; SREM set x; HSET hash b 2 a 1',
      ),
    );
    const { stdout, code } = await russet(['rdb', 'diff', first, second]);
    expect(linesOf(stdout).sort()).toEqual([
      '+ db0 new',
      '- db0 gone',
      '1 removed, 1 added, 4 changed, 2 same',
      '~ db0 order (value)',
      '~ db0 ttl (expiry)',
      '~ db0 type (type)',
      '~ db0 value (value)',
    ]);
    const others = await Promise.all(
      [first, 'missing.rdb'].map((file) => russet(['rdb', 'diff', first, file])),
    );
    expect([code, ...others.map((run) => run.code)]).toEqual([1, 0, 2]);
  });

  test
    .skipIf(!RDB_FIXTURES)
    .each([
      'gen88-mixed',
      'gen88-zsets',
      'gen88-functions',
      'gen88-array',
      'gen88-stream-idmp-nack',
      'gen70-streams',
    ])('resp rebuilds %s through --pipe', async (name) => {
    await saved([]);
    const source = new Source(fixture(name));
    const input = await outputOf(() => resp(source));
    expect(await russet(['-u', redis.url, '--pipe'], { input })).toMatchObject({ stderr: '', code: 0 });
    const rebuilt = new Source(await snapshot());
    expect(String(await outputOf(() => diff(source, rebuilt)))).toMatch(/^0 removed, 0 added, 0 changed/);
  });

  test('memory is within a fifth of MEMORY USAGE for each encoding', async () => {
    const many = (count, make) => Array.from({ length: count }, (_, i) => make(`member:${i}`, i)).flat();
    const commands = [3, 2000].flatMap((n) => [
      ['SET', `string${n}`, 'x'.repeat(n)],
      ['RPUSH', `list${n}`, ...many(n, (member) => member)],
      ['SADD', `set${n}`, ...many(n, (member) => member)],
      ['HSET', `hash${n}`, ...many(n, (member, i) => [member, `value ${i}`])],
      ['ZADD', `zset${n}`, ...many(n, (member, i) => [i, member])],
      ...many(n, (member, i) => [['XADD', `stream${n}`, `${i + 1}-0`, 'field', member]]),
    ]);
    const source = new Source(await saved([...commands, ['DEBUG', 'RELOAD']]));
    const rows = linesOf(await outputOf(() => memory(source, REPORT))).filter((line) =>
      line.startsWith('key,'),
    );
    expect(rows.length).toBe(12);
    for (const row of rows.map((line) => line.split(','))) {
      const actual = await client.call('MEMORY', 'USAGE', JSON.parse(row[1]), 'SAMPLES', 0);
      expect(Math.abs(row.at(-1) / actual - 1), row[1]).toBeLessThan(0.2);
    }
  });

  test('memory groups by prefix, however many there are', async () => {
    const pairs = Array.from({ length: 25_000 }, (_, i) => [`user:${i}:name`, 'ann']).flat();
    const source = new Source(await saved([['MSET', 'plain', 1, 'big:a:b', 'x'.repeat(9999), ...pairs]]));
    const prefixes = async (options) =>
      linesOf(await outputOf(() => memory(source, { ...REPORT, ...options })))
        .filter((line) => line.startsWith('prefix,'))
        .map((line) => line.split(','))
        .map((row) => `${row[1]} ${row[5]}`);
    expect(await prefixes({})).toEqual(['"user:*" 25000', '"big:*" 1', '"(no prefix)" 1']);
    expect(await prefixes({ depth: 2, top: 1 })).toEqual(['"big:a:*" 1', '"(others)" 25001']);
  });

  test('keys stay text in every report', async () => {
    const file = await saved([['MSET', '<img src=x>', 1, '=SUM(A1),"', 1, '\x1b[2J', 1]]);
    const [table, csv, html] = await Promise.all(
      ['table', 'csv', 'html'].map(
        async (format) => (await russet(['rdb', 'memory', file, '--format', format])).stdout,
      ),
    );
    expect(table).toContain('"\\x1b[2J"');
    expect(csv).toContain(`key,"'=SUM(A1),""",0,`);
    expect(html).toContain('&#60;img src=x&#62;');
    expect(html).not.toContain('<img');
    expect(table + csv + html).not.toContain('\x1b');
  });
});

test('json and resp write no control character to a terminal', async () => {
  const file = join(scratchFolder(), 'dump.rdb');
  writeFileSync(file, 'REDIS0004\x00\x01k\x04\x1b\xc2\x9b!\xff', 'latin1');
  const { isTTY } = process.stdout;
  onTestFinished(() => void Object.assign(process.stdout, { isTTY }));
  process.stdout.isTTY = true;
  expect(String(await outputOf(() => json(new Source(file))))).toContain('"\\u001b\\u009b!"');
  expect(String(await outputOf(() => resp(new Source(file))))).toContain('\\x1b\\x9b!');
});
