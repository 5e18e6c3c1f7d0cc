import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { TOURS } from '../src/explore/page/tours';
import { inEachBrowser, textOf, type } from './browser';
import { installSurvey } from './stage-survey';

const fact = (name) => `[data-fact="${name}"] dd`;
const field = (name) => `.field[data-name="${name}"] .text`;
const ringed = (name) => `.field[data-name="${name}"]:has(.changed)`;
const CHOSEN = '.leaf[aria-pressed=true] .strong';
const OLD_TABLE = 'figure:first-child .entry';
const NEW_TABLE = 'figure:nth-child(2) .entry';
const SIZES = '.leaf small';

/** For each step of each tour, the text that selectors must find in the drawing. */
const DRAWN = {
  stream: [
    { '.shape.run': '00 00 01 8b cf e5 68 00 00 00 00 00 00 00 00 00', [field('master field')]: 'temp' },
    { [field('seq delta')]: '0 | 1', [field('flags')]: '2 | 2', [`${ringed('value')} .text`]: '19' },
    { [field('flags')]: '2 | 2 | 2 | 0', [field('field')]: 'door', [field('lp-count')]: '4 | 4 | 4 | 6' },
    { '.branch': '00 28', [CHOSEN]: '1700000000040-0' },
    { '.branch': '68 69 | 00 28', [CHOSEN]: '1700000000300-0' },
    { '.branch': '68 69 | 00 28 | 00 04', '.branch.changed': '00 04' },
    { '.field:has(.changed) .text': '3 | 1 | 3', '.leaf.changed .faint': '3 entries, 1 deleted, 62 bytes' },
    { '.branch': '68 69 | 00 04', [fact('entries')]: '8', '.byte.changed, .leaf.changed': '' },
  ],
  lookup: [
    { [fact('listpacks')]: '4', '.finding': '' },
    { [CHOSEN]: '1700000000040-0', '.found h4': '1700000000040-0', '.scanned': '' },
    {
      '.branch.taken': '68 69 | 00 04',
      '.scanned h4': '1700000000300-0 | 1700000000300-1',
      '.found h4': '1700000000300-2',
    },
    { [CHOSEN]: '1700000000000-0', '.found': '', '.finding': /Reading 4 entries there does not find it/ },
  ],
  groups: [
    { '.deliveries > *': /^bookmark( \| \S+ waiting){5}$/ },
    { '.deliveries small': 'held by ann | held by ann | held by bob | held by bob | waiting' },
    {
      '.deliveries small': 'done | done | held by bob | held by bob | waiting',
      'tr.changed': /^ann 0 [^|]*$/,
    },
    { 'tr.changed': /1700000000005-0 ann 2 / },
  ],
  tree: [
    { '.chain:nth-child(7)': '6 tea dog urn ant keg' },
    { '.finding': /Comparing 8 entries finds it/, '.red, .black': '' },
    { '.red, .black': 'ant | bed | dog | elf | keg | rib | tea | urn | wok', '.red': 'rib' },
    { '.shape.taken': 'elf | urn | yew', '.shape.found': 'wok' },
    { '.red, .black': '', '.chain:nth-child(7)': '6 ant bed dog elf keg tea urn wok' },
  ],
  ziplist: [
    { '.value .caption': 'prevlen 0 | prevlen 5 | prevlen 2 | backlen 4 | backlen 1 | backlen 6' },
    { [`${ringed('element')} .text`]: 'yellow | green | yellow' },
    { '.value .caption': /^prevlen 0 \| prevlen 253 \| prevlen 253 \| backlen/ },
    {
      [`${ringed('element')} .caption`]: 'prevlen 0 | prevlen 303 | prevlen 257 | prevlen 257 | backlen 302',
    },
  ],
  'vector-set': [
    { [fact('elements')]: '6' },
    { '.drawing text': /Level 2/ },
    { '.finding': /enters at Tirana on level 2.*Glasgow/ },
    { '.finding': /match is Cologne/ },
    { '.finding': /match is London/ },
    { '.graph-name': /Munich/ },
    { '.graph-name': /^(?!.*Vienna)/ },
    { '.finding': /match is Madrid/ },
  ],
  sds: [
    { '.encoding': 'embstr', '.used': 'H | e | l | l | o' },
    { '.encoding': 'raw', figcaption: /length 20 \+ free 24 = capacity 44/ },
    { figcaption: /length 27 \+ free 17 = capacity 44/, '.used.changed': ', |   | a | g | a | i | n' },
    { figcaption: /length 53 \+ free 55 = capacity 108/ },
    { '.encoding': 'embstr', figcaption: /length 3 \+ free \d =/ },
  ],
  hash: [
    { '.drawing .bytes': '12 00 00 00 | 02 00 | 84 6e 61 6d 65 05 | 83 41 6e 6e 04 | ff' },
    { [`${ringed('value')} .bytes`]: '25 01 | c7 c3 02' },
    { '.encoding': 'listpack', '.gauge b': '4 of 4 | 4 of 64' },
    { '.encoding.changed': 'hashtable', '.entry': /lang = nb/ },
    { '.encoding': 'hashtable', [fact('fields')]: '2' },
  ],
  rehash: [
    { h3: 'Hash table', [fact('buckets')]: '8' },
    {
      h3: 'Old table | New table',
      [fact('rehashidx')]: '0',
      [NEW_TABLE]: 'apple = 9',
      '.marker': 'rehashidx',
    },
    { '.moved': /^0/, [`${NEW_TABLE}.changed`]: /=/, [OLD_TABLE]: /=/ },
    { [fact('buckets')]: '8 → 16', [`${NEW_TABLE}.changed`]: /=/, [OLD_TABLE]: /=/ },
    { h3: 'Hash table', [fact('buckets')]: '16', [fact('rehashidx')]: '-1' },
  ],
  intset: [
    { '[data-name=member] .bytes': 'fe ff | 05 00 | 2c 01' },
    { [field('member')]: '-2 | 5 | 42 | 300', [`${ringed('member')} .text`]: '42' },
    { [field('width')]: '4', '[data-name=member] .bytes': /^fe ff ff ff \| 05 00 00 00/ },
    { [field('width')]: '8' },
    { [field('width')]: '8', [field('member')]: '-2 | 5 | 42 | 300' },
    { '.encoding': 'listpack', [field('member')]: '-2 | 5 | 42 | 300 | guest' },
  ],
  quicklist: [
    { '.encoding': 'listpack', '.leaf': '' },
    { '.encoding': 'quicklist', [SIZES]: '67 bytes | 67 bytes | 67 bytes' },
    {
      [fact('nodes')]: '4',
      '.leaf.changed .slots span': 'send-mail:005 | send-mail:006 | urgent | send-mail:007 | send-mail:008',
    },
    { '.compressed b': 'listpack 1 | listpack 2 | listpack 3', [SIZES]: /LZF: 39 of 67 B/ },
    { '.compressed b': 'listpack 1 | listpack 2', '.leaf.changed': /send-mail:005.*67 bytes$/ },
    { '.encoding': 'listpack', [field('element')]: 'send-mail:005 | send-mail:006' },
  ],
  skiplist: [
    { [fact('levels')]: '3', '.tower .strong': /^head \| ann \| bob .* lou$/ },
    {
      '.finding': /5 \+ 3 \+ 1 \+ 1 \+ 1, add up to 11/,
      '.tower:has(.level.taken) .strong': 'head | eve | hal | ida | jo | kit',
    },
    { '.tower:has(.level.taken) .strong': 'head | eve | fay | gus' },
    { '.tower:has(.changed) .strong': 'eve | fay | max' },
  ],
  bitmap: [
    { '.bit': '0 | 0 | 0 | 0 | 0 | 0 | 0 | 1' },
    { '.drawing .bytes': '81', '.bit.changed': '1' },
    { [fact('length')]: '16', '.set': '1 | 1 | 1' },
    { '.byte.changed': '0b | 6d' },
  ],
  hyperloglog: [
    { '.register': '1', [field('encoding')]: 'sparse' },
    { '.register.changed': '1 | 1 | 1 | 4', [fact('estimate')]: '5' },
    { '.changed': '', [fact('estimate')]: '5' },
    { [field('encoding')]: 'sparse', h3: 'Registers | Ranks | Bytes' },
    { [field('encoding')]: 'dense', [field('cached count')]: '29850', [fact('length')]: '12,304' },
  ],
  geohash: [
    { [field('score')]: '3479099956230698', '.score small': 'sqc8b49rny0' },
    { '.score[data-shared="0"] .member': 'Palermo', figcaption: /closing in on Lima/ },
    { '.score[data-shared="12"] .member': 'Palermo' },
    {
      '.score[data-shared="16"] .member': 'Palermo',
      '.recent pre': /Monreale.*Palermo/s,
      '.maps > :last-child text': 'Monreale | Palermo',
    },
  ],
};

inEachBrowser('the explorer', (browser) => {
  let folder: string;
  const openPage = (place) => browser.open(join(folder, 'page.html'), place);

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'russet-page-'));
    const { explorerDocument } = await import('../src/explore/document');
    writeFileSync(join(folder, 'page.html'), explorerDocument());
  });
  afterAll(async () => {
    rmSync(folder, { recursive: true });
  });

  it('draws what each step of each tour is about', { timeout: 180_000 }, async () => {
    const steps = TOURS.flatMap(({ id, steps }) => {
      expect(DRAWN[id] ?? steps).toHaveLength(steps.length);
      return steps.map(({ title }, i) => ({
        place: `${id}/${i + 1}`,
        expected: Object.entries({ '.words h2, .error': title, ...DRAWN[id]?.[i] }),
      }));
    });
    const page = await openPage();
    await page.evaluate(installSurvey);
    const drawn = await page.evaluate(
      (selectors) => survey.eachStep(selectors.length, (i) => ({ texts: selectors[i].map(survey.textOf) })),
      steps.map(({ expected }) => expected.map(([selector]) => selector)),
    );
    for (const [i, { place, expected }] of steps.entries()) {
      for (const [j, [selector, text]] of expected.entries()) {
        const matcher = typeof text === 'string' ? text : expect.stringMatching(text);
        expect.soft(drawn[i].texts[j], `${place}: ${selector}`).toEqual(matcher);
      }
    }
    expect(await textOf(page, '.tabs [aria-current=true]')).toBe('Playground');
  });

  it('draws a step the same on the way back, and keeps a search where it went', async () => {
    const page = await openPage('lookup/3');
    const drawing = await page.innerHTML('.stage');
    for (const key of ['ArrowRight', 'ArrowLeft']) await page.keyboard.press(key);
    expect(await page.innerHTML('.stage')).toBe(drawing);
    await page.click('[data-handle="node 0"]');
    expect(await textOf(page, `.branch.taken, ${CHOSEN}`)).toBe('68 69 | 1700000000000-0 | 00 04');
  });

  it('follows the key that the engine touched, until it expires', async () => {
    const page = await openPage('playground');
    for (const [lines, key] of [
      [['MULTI', 'HSET acct bal 10', 'EXEC'], 'acct'],
      [['SET 1 x', `EVAL "return redis.call('RPUSH', KEYS[1], 1)" 1 mylist`], 'mylist'],
      [['SET t hello', 'SETBIT t 6 1'], 't'],
    ]) {
      for (const line of lines) await type(page, line);
      expect(await textOf(page, '.identity h2')).toBe(key);
    }
    expect(await textOf(page, '.bit.changed')).toBe('1');
    await type(page, 'PEXPIRE t 200');
    await page.waitForSelector('.stage .empty');
    await expect.poll(() => textOf(page, '.keys small')).toBe('string | hash | list');
  });

  it('jumps to a field, and shows its deadline and its text as they are', async () => {
    const page = await openPage('playground');
    const shownAs = (selector) => page.locator(selector).allInnerTexts();
    await type(page, `EVAL "for i = 1, 5000 do redis.call('HSET', KEYS[1], 'f' .. i, i) end" 1 h`);
    await page.click('.pager [name=Last]');
    expect(await textOf(page, '.entry')).toMatch(/^f\d+ = /);
    await type(page, 'HSETEX h EXAT 4102444800 FIELDS 1 "é   😀" "a  b"');
    await page.click('.pager [name=First]');
    await page.fill('.pager input', 'é   😀');
    await page.keyboard.press('Enter');
    expect(await shownAs('.entry.found')).toEqual(['é   😀 = a  b\nexpires 2100-01-01T00:00:00.000Z']);
    const text = `x${'日本  語😀'.repeat(12)}`;
    await type(page, `SET s "${text}"`);
    expect(await shownAs('.passage')).toEqual([text]);
    expect((await shownAs(field('text'))).join('').replaceAll('"', '')).toBe(text);
  });

  it('explains a byte to the pointer and to the keyboard', async () => {
    const page = await openPage('lookup');
    await page.hover('[data-name="master field"] .byte');
    expect(await textOf(page, '.tooltip:not([hidden]) div')).toBe(
      'master field: temp | 10llllll: a string of up to 63 bytes follows | byte 12 · 84 · 10000100 · string6',
    );
    await page.mouse.move(0, 0);
    await page.focus('.pager input');
    for (const key of ['Tab', 'End', 'Enter']) await page.keyboard.press(key);
    expect(await textOf(page, 'h3')).toBe('Radix tree | Node 3');
    await page.keyboard.press('ArrowLeft');
    expect(await textOf(page, '.tooltip:not([hidden])')).toMatch(/^Node 2: a listpack/);
    expect(await textOf(page, '.words small')).toMatch(/1 of 4/);
  });

  it('runs what is typed, pages a large value, and outlives commands that would hang', async () => {
    const page = await openPage('playground');
    await type(page, `EVAL "for i = 1, 5000 do redis.call('XADD', KEYS[1], i, 'n', i) end" 1 log`);
    expect(await textOf(page, '.pager span')).toBe('#0–24 of 5,000 entries');
    await page.click('[data-handle="node 3"]');
    expect(await textOf(page, '.pager span')).toBe('#300–324 of 5,000 entries');
    await page.click('.pager [name=Later]');
    expect(await textOf(page, field('value'))).toMatch(/^326 \| .* 350$/);
    await type(page, 'XRANGE log 2490 2490');
    expect(await textOf(page, '.found h4')).toBe('2490-0');
    await type(page, 'XADD log 9000 n last');
    expect(await textOf(page, `${ringed('value')} .text`)).toBe('last');

    expect(await type(page, 'BLPOP nothing 0')).toBe('(nil)');
    expect(await type(page, 'GET "open')).toBe('Invalid argument(s)');
    await type(page, 'CONFIG SET busy-reply-threshold 1 lua-hard-time-limit 1');
    expect(await type(page, 'EVAL "while true do end" 0')).toMatch(/^\(error\)/);
    await type(page, 'QUIT');
    expect(await type(page, 'DEL log')).toBe('(integer) 1');
    expect(await textOf(page, '.stage')).toMatch(/^The key +log +is gone/);
  });
});
