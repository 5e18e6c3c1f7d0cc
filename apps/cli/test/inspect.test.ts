import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { createEngine } from '@russet/keyspace';
import { readRdb } from '@russet/rdb';
import { type Client, connect } from '@russet/resp/client';
import { startServer } from '@russet/server';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import {
  RDB_FIXTURES,
  REDIS_7_SERVER,
  REDIS_SERVER,
  type RealRedis,
  startRedis,
} from '../../../tests/support';
import { fixtureBytes } from '../../../tests/support/rdb-fixtures';
import { anatomyOf, storedSubject } from '../src/anatomy';
import { DEFAULT_THRESHOLDS } from '../src/anatomy/headroom';
import { run } from '../src/inspect';
import { report } from '../src/inspect/report';
import { russet, scratchFolder } from './program';
import { fixture, KNOWN_FIXTURES, outputOf } from './rdb-files';

const printed = async (...args) =>
  stripVTControlCharacters(String(await outputOf(() => run(args.map(String)))));
const inspected = async (...args) => JSON.parse(await printed(...args, '--json'));
const valuesOf = (block) => block.fields.map((field) => field.value).join(' ');
const gaugesOf = ({ headroom }) => headroom.map(({ used, limit, outcome }) => `${used}/${limit} ${outcome}`);

const SERVERS = [
  ['Russet', true, () => startServer({ port: 0 })],
  ['Redis 8.8', REDIS_SERVER, () => startRedis()],
  ['Redis 7.0', REDIS_7_SERVER, () => startRedis([], REDIS_7_SERVER)],
];

for (const [name, isAvailable, start] of SERVERS) {
  describe.skipIf(!isAvailable)(`inspect on ${name}`, () => {
    let server: Pick<RealRedis, 'port' | 'close'>;
    let client: Client;
    const send = (...lines) => Promise.all(lines.map((line) => client.send(line.split(' '))));
    const inspect = (...args) => inspected('-p', server.port, ...args);

    beforeAll(async () => {
      server = await start();
      client = await connect({ port: server.port });
      await send('CONFIG SET stream-node-max-entries 3', 'XADD s 5-7 a 1 b 2', 'XADD s 6-0 a 3 b 4');
      await send('XADD s 6-1 c 5', 'XADD s 300-0 a 6', 'XDEL s 6-0', 'XGROUP CREATE s readers 5-7');
    });
    afterAll(() => {
      client.close();
      return server.close();
    });

    it('explains a stream', async () => {
      const text = (await printed('-p', server.port, 's')).replace(/ +/g, ' ');
      expect(text).toContain('└─ 00 00 00 00 00 00\n ├─ 00\n │ └─ 05 00 00 00 00 00 00 00 07 → node 0 5-7');
      expect(text).toContain('key: ms 300 [00 00 00 00 00 00 01 2c] seq 0 [00 00 00 00 00 00 00 00]');
      expect(text).toContain('6-0 (deleted) flags uint7 3 deleted, same fields as the master');
      expect(text).toContain('seq delta int13 -7 7 - 7 = 0');
      expect(text).toContain('value uint7 4 of b');
      expect(text).toContain('readers delivered up to 5-7, 0 pending, 0 consumers');

      const stream = await inspect('s', '--id', '6-1');
      const { nodes, lookup } = stream.structure;
      expect(valuesOf(nodes[0].block)).toBe('62 25 2 1 2 a b 0 2 0 0 1 2 5 3 1 -7 3 4 5 0 1 -6 1 c 5 6 ff');
      expect(lookup).toEqual({ id: '6-1', node: 0, scanned: ['5-7', '6-0', '6-1'], found: true });
      expect(gaugesOf(stream)).toEqual(['1/3 a new node', '28/4096 a new node']);
    });

    it("measures against the server's own limits", async () => {
      await send('CONFIG SET hash-max-listpack-entries 3', 'HSET h name Ann age 37', 'SADD i 5 -300');
      const hash = await inspect('h');
      expect(hash).toMatchObject({ type: 'hash', encoding: 'listpack', thresholds: 'server' });
      expect(gaugesOf(hash)).toEqual(['2/3 hashtable', '4/64 hashtable']);
      expect(gaugesOf(await inspect('i'))).toEqual(['2/512 hashtable', '299/32767 4-byte members']);
      await send('HSET h c 1 d 2');
      expect(await inspect('h')).toMatchObject({ encoding: 'hashtable', headroom: [], facts: { fields: 4 } });
    });

    it('pages through quicklist nodes', async () => {
      await send('CONFIG SET list-max-listpack-size 2', 'RPUSH l a b c d e');
      const { page, structure } = await inspect('l', '--from', 1, '--count', 2);
      expect(page).toEqual({ from: 1, count: 2, total: 5, unit: 'elements' });
      expect(structure.nodes.map(({ block }) => block && valuesOf(block))).toEqual([
        '13 2 b ff',
        '13 2 c',
        undefined,
      ]);
    });

    it('reads HyperLogLog registers and geo scores', async () => {
      await send('PFADD p a', 'GEOADD g 13.361389 38.115556 Palermo', 'ZADD z 1700000000000 time');
      const { registers, block } = (await inspect('p')).structure;
      expect([registers.indexOf(2), registers.length]).toEqual([12711, 16384]);
      expect(valuesOf(block)).toBe('HYLL sparse 0 stale 12,711 zeros 2 3,672 zeros');
      expect((await inspect('g')).places).toMatchObject([
        { longitude: 13.361389338970184, geohash: 'sqc8b49rny0' },
      ]);
      expect((await inspect('z')).places).toBeUndefined();
    });

    it('needs nothing but DUMP', async () => {
      await send('ACL SETUSER reader on >secret ~* +dump');
      const stream = await inspect('s', '--user', 'reader', '-a', 'secret', '--no-auth-warning');
      expect(stream).toMatchObject({ thresholds: 'defaults', facts: { entries: 3 } });
    });
  });
}

describe('inspect --rdb', () => {
  function saved(...commands) {
    const engine = createEngine();
    onTestFinished(() => engine.close());
    for (const command of commands) engine.call(...command);
    const path = join(scratchFolder(), 'dump.rdb');
    writeFileSync(path, engine.snapshot());
    return path;
  }

  it('annotates every byte with --hex', async () => {
    const text = (await printed('--rdb', saved(['RPUSH', 'l', 'hi', 4096]), 'l', '--hex')).replace(
      / +/g,
      ' ',
    );
    expect(text).toContain(
      '6 #0 82 element hi 10llllll: a string of up to 63 bytes follows\n 7 68 69 the string, 2 bytes',
    );
    expect(text).toContain(
      '11 00 10 the integer, signed little-endian\n 13 03 backlen: the element starts 3 bytes back',
    );
  });

  it('keeps keys and values as text, and cuts long ones unless asked not to', async () => {
    const path = saved(['HSET', '\x1b[2J', 'a\nb', '\u009b31m', 'long', 'é'.repeat(30)]);
    const { stdout } = await russet(['inspect', '--rdb', path, '--quoted-input', '"\\x1b[2J"'], {
      env: { NO_COLOR: '1' },
    });
    const text = Buffer.from(stdout, 'latin1').toString();
    expect(text).not.toMatch(/[^\P{Cc}\n]/u);
    expect(text).toMatch(/^"\\x1b\[2J" {2}hash.*"a\\nb".*"\\xc2\\x9b31m".* é{24}…\n/s);
    expect(await printed('--rdb', path, '\x1b[2J', '--full')).toContain('é'.repeat(30));
  });

  it('takes a string that only starts like a HyperLogLog as a string', async () => {
    const path = saved(['SET', 'k', `HYLL\x01${'\0'.repeat(12)}`]);
    expect((await inspected('--rdb', path, 'k')).structure).toMatchObject({ kind: 'string', isBinary: true });
  });

  it('shows another part of a value, and the page of a field', async () => {
    const path = saved(
      ['XADD', 's', '1-1', 'a', 1],
      ['XGROUP', 'CREATE', 's', 'g', 0],
      ['XREADGROUP', 'GROUP', 'g', 'ann', 'STREAMS', 's', '>'],
      ['RPUSH', 'l', 'red', 7],
      ['SET', 't', 'a'],
      ['HSET', 'h', ...Array.from({ length: 600 }, (_, i) => [`f${i}`, `v${i}`]).flat()],
    );
    const text = (...args) => printed('--rdb', path, ...args);
    expect(await text('s', '--part', 'groups')).toMatch(
      /consumer +ann +1 pending.*pending +1-1 +held by ann/s,
    );
    expect(await text('l', '--part', 'ziplist', '--hex')).toMatch(
      /prevlen: the element before takes 5.*backlen/s,
    );
    expect(await text('t', '--part', 'bits')).toContain('01100001');
    expect(await text('h', '--find', 'f444')).toMatch(/f444 +v444/);
    await expect(text('s', '--part', 'bits')).rejects.toThrow('s has the parts entries and groups');
  });

  it('chooses a database, and names what is wrong', async () => {
    const path = saved(
      ['SET', 'k', 'zero'],
      ['SELECT', 2],
      ['SET', 'k', 'two'],
      ['XADD', 's', '1-1', 'a', 1],
    );
    expect(valuesOf((await inspected('--rdb', path, 'k', '-n', 2)).structure.block)).toBe('two');
    await expect(printed('--rdb', path, 'k', '-n', 1)).rejects.toThrow('has no key k in database 1');
    await expect(printed('--rdb', path, 'k', '--from', 1)).rejects.toThrow('--from is past the end');
    await expect(printed('--rdb', path, 'k', '--find', 9)).rejects.toThrow('k has no byte 9');
    await expect(printed('--rdb', path, 's', '--id', 'x')).rejects.toThrow('Not a stream ID: x');
  });

  it.skipIf(!RDB_FIXTURES)('shows old formats as they are stored', async () => {
    const ziplist = await inspected('--rdb', fixture('redis-list-quicklist'), 'list');
    expect(ziplist.structure.nodes[0].block).toMatchObject({ format: 'ziplist', size: 13 });
    const zipmap = await inspected('--rdb', fixture('redis-hash-zipmap'), 'hash');
    expect(valuesOf(zipmap.structure.block)).toBe('2 f1 v1 f2 v2 ff');
  });

  it.skipIf(!RDB_FIXTURES)('accounts for every byte of every packed value in the fixtures', () => {
    const view = { from: 0, count: Number.POSITIVE_INFINITY, clip: 8 };
    const formats = new Set();
    for (const name of [...KNOWN_FIXTURES, 'gen88-array', 'gen88-vectorset', 'gen70-backlen-16383']) {
      for (const { kind, key, value } of readRdb(fixtureBytes(name))) {
        if (kind !== 'key') continue;
        const anatomy = (view) => anatomyOf(storedSubject(key, value), view, { limits: DEFAULT_THRESHOLDS });
        const { structure } = anatomy(view);
        for (const { block } of (structure.nodes ?? [structure]).filter(({ block }) => block)) {
          const after = (at, { offset, spans }) =>
            at === offset ? spans.reduce((end, span) => end + span.size, at) : -1;
          expect(block.fields.reduce(after, 0), `${name} ${key}`).toBe(block.size);
          formats.add(block.format);
        }
        expect(report(anatomy({ ...view, count: 2 }), true).join('\n')).not.toMatch(/undefined|NaN/);
      }
    }
    expect([...formats]).toEqual(
      expect.arrayContaining(['listpack', 'ziplist', 'zipmap', 'intset', 'dense HyperLogLog']),
    );
  });
});
