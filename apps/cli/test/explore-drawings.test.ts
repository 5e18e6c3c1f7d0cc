import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { TOURS } from '../src/explore/page/tours';
import { Workbench } from '../src/explore/page/workbench';
import { inEachBrowser, textOf, type } from './browser';
import { installSurvey } from './stage-survey';

const STEPS = TOURS.flatMap((tour) =>
  tour.steps.map((step, index) => ({ ...step, tour, index, place: `${tour.id}/${index + 1}` })),
);
/** Of each step, for comparing it with the next. */
const PAGES_READ = 6;

const range = (count) => Array.from({ length: count }, (_, i) => i);
const named = (count) => range(count).map((i) => `e${i}`);
const each = (count, call) => `EVAL "for i = 0, ${count - 1} do redis.call(${call}) end" 1 k`;
const field = (name) => `.field[data-name="${name}"] .text`;

/** Values of a few pages: the lines that make the key `k`; and if given, what a selector must find on them, once each. */
const LARGE = {
  array: [[each(99, "'ARSET', 'k', i * i, 'e' .. i")]],
  'scattered array': [[each(30, "'ARSET', 'k', i * 5000, 'e' .. i")]],
  'listpack hash': [[each(70, "'HSET', 'k', 'e' .. i, i")], field('field'), named(70)],
  listpackex: [
    [each(70, "'HSETEX', 'k', 'EX', 900 + i, 'FIELDS', 1, 'e' .. i, i")],
    field('field'),
    named(70),
  ],
  'hashtable with deadlines': [
    [each(99, "'HSETEX', 'k', 'EX', 900, 'FIELDS', 1, 'e' .. i, string.rep('宽', 30)")],
  ],
  intset: [[each(70, "'SADD', 'k', i")], field('member'), range(70).map(String)],
  'listpack set': [[each(70, "'SADD', 'k', 'e' .. i")], field('member'), named(70)],
  hashtable: [[each(220, "'SADD', 'k', 'e' .. i")], '.entry', named(220)],
  'growing hashtable': [[each(290, "'SADD', 'k', 'e' .. i")], '.entry', named(290)],
  'shrinking hashtable': [
    [each(1000, "'SADD', 'k', 'e' .. i"), each(905, "'SREM', 'k', 'e' .. 999 - i")],
    '.entry',
    named(95),
  ],
  'listpack zset': [[each(70, "'ZADD', 'k', i, 'e' .. i")], field('member'), named(70)],
  skiplist: [[each(130, "'ZADD', 'k', i, 'e' .. i")], '[data-at] .strong', named(130)],
  places: [[each(70, "'GEOADD', 'k', 13 + i / 50, 38 + i % 7 / 9, 'e' .. i")], '.member', named(70)],
  'listpack list': [[each(70, "'RPUSH', 'k', 'e' .. i")], field('element'), named(70)],
  quicklist: [
    ['CONFIG SET list-max-listpack-size 35 list-compress-depth 1', each(330, "'RPUSH', 'k', 'e' .. i")],
    field('element'),
    named(330),
  ],
  stream: [[each(210, "'XADD', 'k', i + 1, 'n', 'e' .. i"), 'XDEL k 100 101'], field('value'), named(210)],
  'stream of large IDs': [
    [
      'CONFIG SET stream-node-max-entries 2',
      each(20, "'XADD', 'k', '18446744073709551615-10000000000' .. 10 + i, 'n', 1"),
    ],
  ],
  'consumer groups': [
    [
      each(70, "'XADD', 'k', i + 1, 'n', 1"),
      'XGROUP CREATE k g 0',
      each(70, "'XREADGROUP', 'GROUP', 'g', 'e' .. i % 9, 'COUNT', 1, 'STREAMS', 'k', '>'"),
    ],
    'td:first-child',
    [...named(9), ...range(70).map((i) => `${i + 1}-0`)],
  ],
  text: [[each(150, "'APPEND', 'k', 'é€😀x'")]],
  'vector set': [[each(100, "'VADD', 'k', 'VALUES', 4, i % 7, i % 11, i % 13, 5, 'e' .. i")]],
  'time series': [
    ['TS.CREATE k CHUNK_SIZE 48', each(90, "'TS.ADD', 'k', 1700000000000 + i * i, i / 7")],
    '.series-sample > :first-child',
    range(90).map((i) => `${1700000000000 + i * i}`),
  ],
  bitmap: [['SETBIT k 2100 1']],
  HyperLogLog: [[each(70, "'PFADD', 'k', i")]],
  JSON: [
    [
      'JSON.SET k $ {}',
      each(20, "'JSON.SET', 'k', '$.e' .. i, cjson.encode({string.rep('宽', 30), -i / 7e9})"),
      "EVAL \"redis.call('JSON.SET', 'k', '$.deep', string.rep('[', 60) .. string.rep(']', 60))\" 1 k",
    ],
  ],
  'Bloom filter': [['BF.RESERVE k 0.01 20', each(70, "'BF.ADD', 'k', i")]],
  'cuckoo filter': [['CF.RESERVE k 64 BUCKETSIZE 4', each(150, "'CF.ADD', 'k', i")]],
  'cuckoo filter of large buckets': [['CF.RESERVE k 510 BUCKETSIZE 255', each(99, "'CF.ADD', 'k', i")]],
  'count-min sketch': [['CMS.INITBYDIM k 50 3', each(70, "'CMS.INCRBY', 'k', i, i ^ 5")]],
  'Top-K list': [['TOPK.RESERVE k 70 50 3 0.9', each(99, "'TOPK.INCRBY', 'k', '宽宽宽宽' .. i, i * 999")]],
  't-digest': [['TDIGEST.CREATE k COMPRESSION 200', each(1250, "'TDIGEST.ADD', 'k', -i / 7e9")]],
};

/** For each step, how each key stood after it, as the engine itself dumps and describes it. */
function statesOf(tour) {
  const { connection } = Workbench.forTour(tour);
  const { engine } = connection;
  const stateOf = (key) =>
    inspect([engine.call('DUMP', key), engine.describe(key)], {
      depth: null,
      maxArrayLength: null,
      maxStringLength: null,
    });
  const states = tour.steps.map(({ commands }) => {
    for (const line of commands) expect(connection.run(line).isError, line).toBe(false);
    return new Map(engine.call('KEYS', '*').map((key) => [key, stateOf(key)]));
  });
  engine.close();
  return states;
}

const count = (list, test) => list.filter(test).length;
const same = (a) => (b) => a.name === b.name && a.text === b.text && `${a.bytes}` === `${b.bytes}`;

/** Judges the rings of one step only by what was drawn on it and on the step before. */
function wrongRings(before, after) {
  const wrong = [];
  for (const { looks, isRinged } of after.items) {
    const [had, has] = [before, after].map(({ items }) => items.filter((item) => item.looks === looks));
    if (isRinged && count(has, (item) => item.isRinged) > has.length - had.length)
      wrong.push(`${looks} was there`);
  }
  for (const field of after.fields) {
    const { name, bytes, rings } = field;
    const [had, has] = [before, after].map(({ fields }) => fields.filter(same(field)));
    const alike = before.fields.filter((old) => old.name === name && old.bytes.length === bytes.length);
    const explains = (old) => bytes.every((byte, i) => rings[i] === (byte !== old.bytes[i]));
    const isResized = before.fields.some((old) => old.name === name && old.bytes.length !== bytes.length);
    if (!rings.includes(true)) {
      if (had.length === 0 && before.isWhole) wrong.push(`${name} ${bytes} is new, but has no ring`);
    } else if (count(has, (twin) => twin.rings.includes(true)) > has.length - had.length) {
      wrong.push(`${name} ${bytes} was there`);
    } else if (rings.includes(false) && before.isWhole && !isResized && !alike.some(explains)) {
      wrong.push(`${name} ${bytes} has rings on the wrong bytes`);
    }
  }
  return wrong;
}

function expectToFit(steps) {
  expect(steps.map(({ title }) => title)).toEqual(STEPS.map(({ title }) => title));
  expect
    .soft(steps.flatMap(({ misfits }, i) => misfits.map((fault) => `${STEPS[i].place}: ${fault}`)))
    .toEqual([]);
}

inEachBrowser('the drawings', (browser) => {
  let folder: string;

  async function openPage(place, width) {
    const page = await browser.open(join(folder, 'page.html'), place, { width, height: 720 });
    await page.evaluate(installSurvey);
    return page;
  }

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'russet-drawings-'));
    const { explorerDocument } = await import('../src/explore/document');
    writeFileSync(join(folder, 'page.html'), explorerDocument());
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  it.for([1366, 390])('fit on every step of every tour at %i px', { timeout: 180_000 }, async (width) => {
    const page = await openPage(STEPS[0].place, width);
    expectToFit(
      await page.evaluate(
        (length) => survey.eachStep(length, () => ({ misfits: survey.misfits(true) })),
        STEPS.length,
      ),
    );
  });

  it('fit at 1280 px, and ring only what changed, on every step of every tour', {
    timeout: 180_000,
  }, async () => {
    const page = await openPage(STEPS[0].place, 1280);
    const steps = await page.evaluate(
      ([length, limit]) =>
        survey.eachStep(length, () => {
          const [key, encoding, part] = ['.identity h2', '.encoding', '.parts [aria-pressed=true]'].map(
            (selector) => document.querySelector(selector)?.textContent,
          );
          const [misfits, shown] = [survey.misfits(true), survey.readPage()];
          const others = survey
            .walk('First', 'Later', survey.readPage, limit)
            .filter(({ label }) => label !== shown.label);
          const isWhole = !document.querySelector('.pager [name=Later]:not([aria-disabled=true])');
          const fields = [shown, ...others].flatMap(({ fields }) => fields);
          // Nodes are drawn again beside each of their pages.
          const besides = others
            .flatMap(({ items }) => items)
            .filter(({ looks }) => !shown.items.some((item) => item.looks === looks));
          const items = [...shown.items, ...new Map(besides.map((item) => [item.looks, item])).values()];
          return { key, form: `${key} ${encoding} ${part}`, isWhole, fields, items, misfits };
        }),
      [STEPS.length, PAGES_READ],
    );
    expectToFit(steps);
    const states = TOURS.flatMap(statesOf);
    const wrong = STEPS.flatMap(({ index, place }, i) => {
      const [before, after] = [steps[i - 1], steps[i]];
      const state = index > 0 ? states[i - 1].get(after.key) : undefined;
      const hasRings =
        after.items.some(({ isRinged }) => isRinged) ||
        after.fields.some(({ rings }) => rings.includes(true));
      expect(states[i].has(after.key), `${place} draws a key`).toBe(true);
      if (state === undefined || state === states[i].get(after.key))
        return hasRings ? `${place}: nothing changed` : [];
      if (before.key !== after.key) return [];
      const isWhole = before.isWhole && before.form === after.form;
      return wrongRings({ ...before, isWhole }, after).map((fault) => `${place}: ${fault}`);
    });
    expect(wrong).toEqual([]);
  });

  it('show each element on exactly one page, either way, and fit', { timeout: 180_000 }, async () => {
    const page = await openPage('playground', 1280);
    for (const [name, [lines, selector, expected]] of Object.entries(LARGE)) {
      await type(
        page,
        ['FLUSHALL', 'CONFIG SET list-max-listpack-size -2 stream-node-max-entries 100', ...lines].join('\n'),
      );
      expect(await textOf(page, '.recent .error'), name).toBe('');
      if (/ing hashtable/.test(name)) expect(await textOf(page, 'h3'), name).toBe('Old table | New table');
      const [forth, back] = await page.evaluate((selector) => {
        const read = () => {
          const { label, positions, texts } = survey.readPage(selector);
          return { label, positions, texts, misfits: survey.misfits() };
        };
        const label = () => document.querySelector('.pager span').textContent;
        return [survey.walk('First', 'Later', read), survey.walk('Last', 'Earlier', label)];
      }, selector);
      const total = Number(/of ([\d,]+)/.exec(forth[0].label)[1].replaceAll(',', ''));
      expect
        .soft(
          forth.flatMap(({ positions }) => positions).sort((a, b) => a - b),
          name,
        )
        .toEqual(range(total));
      expect
        .soft(
          forth.filter(({ positions }) => positions.length === 0),
          name,
        )
        .toEqual([]);
      expect.soft(back.reverse(), name).toEqual(forth.map(({ label }) => label));
      expect
        .soft(
          forth.flatMap(({ misfits }) => misfits),
          name,
        )
        .toEqual([]);
      if (expected)
        expect.soft(forth.flatMap(({ texts }) => texts).sort(), name).toEqual(expected.toSorted());
    }
  });
});
