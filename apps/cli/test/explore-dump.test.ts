import { once } from 'node:events';
import { mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createEngine } from '@russet/keyspace';
import { readRdb } from '@russet/rdb';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { withModules } from '../src/common/modules';
import { inEachBrowser, textOf, type } from './browser';
import { drop, filterKeys, pick, save, settled } from './page-actions';
import { RUSSET, russet, start } from './program';

const CONFIG = { databases: 100, rdbcompression: 'no', 'list-max-listpack-size': 1 };
const MARKUP = '</script><img src=x>';
const LIBRARY = "#!lua name=lib\nredis.register_function('one', function() return 1 end)";
/** A key `alien` of the module type AAAAAAAAB, and that module's aux data. */
const MODULE_ID = '\x81\0\0\0\0\0\0\x04\0';
const ALIEN = `\xfe\0\x07\x05alien${MODULE_ID}\x05\x05hello\0\xf7${MODULE_ID}\x02\x02\0`;

function dumpOf(...commands) {
  const engine = createEngine(withModules({ now: () => 1e12, config: CONFIG }));
  for (const command of commands)
    engine.call(...(typeof command === 'string' ? command.split(' ') : command));
  const bytes = Buffer.from(engine.snapshot());
  engine.close();
  return bytes;
}

const withAlien = (dump) =>
  Buffer.concat([dump.subarray(0, -9), Buffer.from(`${ALIEN}\xff\0\0\0\0\0\0\0\0`, 'latin1')]);

/** What a file holds, but for the long strings' contents. Reading it verifies its checksum. */
function contentsOf(file) {
  const records = [...readRdb(file)];
  expect(records.at(-1).checksum).toBeDefined();
  const text = ({ typeName, length }, part) =>
    typeName === 'string' && length < 20 ? part() : `${typeName} ${length}`;
  return records
    .flatMap(({ kind, db, key, value }) =>
      kind === 'key'
        ? `${db} ${key} ${text(value, () => value.part(0))}`
        : /function|module/.test(kind)
          ? kind
          : [],
    )
    .sort();
}

let folder = '';
const at = (name) => join(folder, name);

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'russet-page-'));
  const { explorerDocument } = await import('../src/explore/document');
  writeFileSync(at('page.html'), explorerDocument());
  const large = dumpOf(
    ['FUNCTION', 'LOAD', LIBRARY],
    ['SETRANGE', 'blob:video:1', 34_000_000, 'x'],
    'MSET blob:note hi n 5 gone 1 hidden 7 later 8 caught 9 w:1 30 w:2 20 w:3 10',
    'RPUSH ids 1 2 3',
    'SELECT 40',
    'MSET n 40 far away',
  );
  writeFileSync(at('large.rdb'), withAlien(large));
});
afterAll(() => rmSync(folder, { recursive: true }));

inEachBrowser('a dump', (browser) => {
  it('inside a page is as it was saved, and its markup stays text', async () => {
    const dump = dumpOf(
      'SELECT 3',
      ['SET', MARKUP, MARKUP, 'EX', 10],
      ['HSET', `${MARKUP}h`, MARKUP, MARKUP.repeat(4)],
      ['RPUSH', `${MARKUP}l`, MARKUP, MARKUP],
      ['XGROUP', 'CREATE', `${MARKUP}x`, MARKUP, 0, 'MKSTREAM'],
      ['GEOADD', `${MARKUP}z`, 13, 38, MARKUP.repeat(4)],
      ['SADD', Uint8Array.of(255, 10), MARKUP],
    );
    writeFileSync(at("'&lt;.rdb"), dump);
    await russet(['explore', at("'&lt;.rdb"), '--html', at('own.html')]);
    const page = await browser.open(at('own.html'));
    await settled(page);
    expect(await textOf(page, '.guide h2, option:checked')).toBe("'&lt;.rdb | db 3: 6 keys");
    expect(await textOf(page, '.tiles')).toContain(`${MARKUP}x`);
    const names = [...['', 'h', 'l', 'x', 'z'].map((end) => MARKUP + end), '"\\xff\\n"'];
    for (const [index, name] of names.entries()) {
      await page.evaluate((index) => document.querySelectorAll('.key')[index].click(), index);
      await expect.poll(() => textOf(page, '.identity h2')).toBe(name);
      expect(await textOf(page, '.drawing')).toContain('</script>');
      expect(await textOf(page, 'body:has(img)')).toBe('');
    }
    expect(await type(page, `GET "${MARKUP}"\nTTL "${MARKUP}"`)).toBe(`"${MARKUP}" | (integer) 10`);
  });

  it('that is dropped loses nothing when it is bad, and is never stored', async () => {
    const page = await browser.open(at('page.html'), 'playground');
    const dump = dumpOf('SET secret:key value', 'SELECT 99', 'SET far 1');
    await type(page, 'SET mine 1');
    await drop(page, 'good.rdb', withAlien(dump));
    expect(await textOf(page, 'option')).toBe('db 0: 2 keys | db 99: 1 key');
    const bad = {
      'not an RDB file': [Buffer.from('Some notes, in text'), Buffer.alloc(0)],
      'the file is cut short': [dump.subarray(0, -12)],
      'the checksum is': [Buffer.from(dump.toString('latin1').replace('value', 'VALUE'), 'latin1')],
      'RDB version 99 cannot be read': [Buffer.from('REDIS0099\xff')],
      'the key is in database 0 twice': [Buffer.from('REDIS0004\0\x01k\x01v\0\x01k\x01v\xff', 'latin1')],
    };
    for (const [reason, files] of Object.entries(bad)) {
      for (const bytes of files) {
        await drop(page, 'bad.rdb', bytes);
        expect(await textOf(page, '[role=alert] p')).toContain(`Could not open bad.rdb: ${reason}`);
      }
    }
    await page.click('.failure button');

    expect(await type(page, 'APPEND secret:key s\nKEYS *')).toBe('(integer) 6 | 1) "secret:key"');
    expect(await textOf(page, '.warning')).toBe('This leaves out 1 key that only the file holds.');
    expect(await type(page, 'EXISTS alien')).toMatch(/^\(error\) ERR alien is only in the file: .*AAAAAAAAB/);
    await page.click('.key');
    await expect.poll(() => textOf(page, '.stage')).toMatch(/^alien.*hello/);
    expect(contentsOf(await save(browser, page))).toEqual([
      '0 alien module 17',
      '0 secret:key values',
      '99 far 1',
      'module-aux',
    ]);

    await page.click('.memory');
    await page.click('.tile.prefix');
    await page.reload();
    const stored = await page.evaluate(() =>
      JSON.stringify([localStorage, sessionStorage, history.state, location.href]),
    );
    expect(stored).toContain('mine');
    expect(stored).not.toContain('secret');
    expect(await textOf(page, '.guide h2, .key code')).toBe('Playground | mine');
  });

  it("of Redis 8's types is listed and drawn, whether it is loaded whole or key by key", async () => {
    const page = await browser.open(at('page.html'));
    const types = {
      'ARSET a 7 x': 'array',
      'BF.ADD b x': 'MBbloom--',
      'JSON.SET j $ [1]': 'ReJSON-RL',
      'TS.ADD t 1 2': 'TSDB-TYPE',
      'VADD v VALUES 2 1 0 x': 'vectorset',
    };
    const dump = dumpOf(...Object.keys(types));
    for (const size of [dump.length, 33 * 2 ** 20]) {
      writeFileSync(at(`${size}.rdb`), Buffer.concat([dump], size));
      await pick(page, at(`${size}.rdb`));
      expect(await textOf(page, '.keys small')).toBe(Object.values(types).join(' | '));
      for (const [index, name] of [...'abjtv'].entries()) {
        await page.evaluate((index) => document.querySelectorAll('.keys .key')[index].click(), index);
        await expect.poll(() => textOf(page, '.stage:has(figure) .identity h2')).toBe(name);
      }
      expect(await type(page, 'ARGET a 7\nBF.EXISTS b x\nJSON.GET j\nVCARD v')).toBe(
        '"x" | (integer) 1 | "[1]" | (integer) 1',
      );
    }
  });

  it('that is large has a map to descend, and gives each command the keys that it needs', async () => {
    const page = await browser.open(at('page.html'));
    await pick(page, at('large.rdb'));
    expect(await textOf(page, 'option')).toBe('db 0: 12 keys | db 40: 2 keys');
    for (const prefix of ['blob:*', 'blob:video:*']) {
      await page.click(`.tile:has-text("${prefix}")`);
      await settled(page);
    }
    expect(await textOf(page, '.map td')).toBe('blob:video:1 | db 0 | 40.0 MiB | 100.0%');
    await page.evaluate(() => history.back());
    await expect.poll(() => textOf(page, '.map td button')).toBe('blob:video:* | blob:note');
    await page.click('.map tr:last-child button');
    await expect.poll(() => textOf(page, '.identity h2')).toBe('blob:note');

    const replies = {
      'INCR n': '(integer) 6',
      'DEL gone': '(integer) 1',
      'GET gone': '(nil)',
      'FCALL one 0': '(integer) 1',
      'SORT ids BY w:* LIMIT 0 1': '1) "3"',
      'EVAL "return redis.call([[INCR]], [[hidden]])" 0': '(integer) 8',
      'MOVE n 40': '(integer) 0',
      MULTI: 'OK',
      'SELECT 40': 'QUEUED',
      'RENAME far near': 'QUEUED',
      'SELECT 0': 'QUEUED',
      EXEC: '1) OK\n2) OK\n3) OK',
    };
    expect(await type(page, Object.keys(replies).join('\n'))).toBe(Object.values(replies).join(' | '));
    expect(await textOf(page, '.warning')).toBe('');
    for (const reply of (await type(page, 'KEYS *\nSCAN 0\nDBSIZE\nRANDOMKEY\nFLUSHALL\nSWAPDB 0 1')).split(
      ' | ',
    ))
      expect(reply).toMatch(/^\(error\) ERR \w+ needs every key, and only the file holds 4 keys/);
    await type(page, `INFO keyspace\nEVAL "redis.call('INCR', 'n') redis.pcall('INCR', 'caught')" 0`);
    expect(await textOf(page, '.warning')).toMatch(
      /^This leaves out 4 keys.* \| This stopped part way, at caught/,
    );
    expect(await filterKeys(page, 'n')).toEqual(['n', 'alien', 'blob:note', 'hidden']);

    expect(contentsOf(await save(browser, page))).toEqual([
      ...[
        'alien module 17',
        'blob:note hi',
        'blob:video:1 string 34000001',
        'caught 9',
        'hidden 8',
        'ids list 3',
      ]
        .concat('later 8', 'n 7', 'w:1 30', 'w:2 20', 'w:3 10')
        .map((key) => `0 ${key}`),
      ...['40 n 40', '40 near away', 'function', 'module-aux'],
    ]);
  });

  it('that is large and has been replaced gives no key of its successor, and saves nothing', async () => {
    const page = await browser.open(at('page.html'));
    const bytes = readFileSync(at('large.rdb'));
    writeFileSync(at('live.rdb'), bytes);
    await pick(page, at('live.rdb'));
    expect(await type(page, 'GET later')).toBe('"8"');
    bytes.write('ho', bytes.indexOf('blob:note') + 10);
    writeFileSync(at('next.rdb'), bytes.fill(1, bytes.length - 8));
    renameSync(at('next.rdb'), at('live.rdb'));
    expect(await type(page, 'GET later\nGET blob:note')).toMatch(
      /^"8" \| Not run: the file can no longer be read/,
    );
    await page.click('.save');
    await settled(page);
    expect(await textOf(page, '[role=alert] p')).toMatch(
      /^Could not save live-edited.rdb: the file can no longer/,
    );
  });

  it.runIf(browser.name === 'Chromium')('is read to its end while garbage is being collected', async () => {
    const page = await browser.open(at('page.html'));
    writeFileSync(at('small.rdb'), dumpOf('SETRANGE k 1000000 x'));
    await page.evaluate(() => {
      const { read } = ReadableStreamBYOBReader.prototype;
      ReadableStreamBYOBReader.prototype.read = function (view) {
        gc({ type: 'major', execution: 'async' });
        return read.call(this, view);
      };
    });
    await pick(page, at('small.rdb'));
    expect(await type(page, 'STRLEN k')).toBe('(integer) 1000001');
  });

  it('that is large is served in ranges, and its reading can be cancelled', async () => {
    const { child, output } = start([...RUSSET, 'explore', at('large.rdb')]);
    await once(child.stdout, 'data');
    const page = await browser.open(/http:\S+/.exec(output.stdout)[0]);
    await settled(page);
    expect(await type(page, 'GET later')).toBe('"8"');

    await page.evaluate(() => {
      const cancel = () => document.querySelector('.working button')?.click();
      new MutationObserver(cancel).observe(document.querySelector('.status'), { childList: true });
    });
    writeFileSync(at('other.rdb'), dumpOf('SET other 1'));
    await pick(page, at('other.rdb'));
    expect(await textOf(page, '.guide h2, [role=alert]')).toBe('large.rdb');
    expect(await type(page, 'STRLEN blob:video:1\nSET after 1')).toBe(
      'Not run: cancelled | Not run: cancelled',
    );
    expect(await filterKeys(page, '')).toContain('blob:video:1');
  });
});
