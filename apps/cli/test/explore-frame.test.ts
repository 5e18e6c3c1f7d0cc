import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createEngine } from '@russet/keyspace';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { TOURS } from '../src/explore/page/tours';
import { inEachBrowser, textOf, type } from './browser';
import { filterKeys, isInView, save } from './page-actions';
import { russet, scratchFolder } from './program';

let folder = '';
const pageAt = (name = 'page') => join(folder, `${name}.html`);

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'russet-page-'));
  const { explorerDocument } = await import('../src/explore/document');
  for (const name of ['page', 'other']) writeFileSync(pageAt(name), explorerDocument());
});
afterAll(() => rmSync(folder, { recursive: true }));

inEachBrowser('the page around the drawings', (browser) => {
  it('keeps text as it is, at the prompt and in replies', async () => {
    const page = await browser.open(pageAt(), 'playground', { width: 1280, height: 720 });
    expect(await type(page, '\ufeffSET a 1\r\n\r\n  INCR a\nSET "b  é" "x  ü\\n\\xe2\\x80\\xae"\n')).toBe(
      'OK | (integer) 2 | OK',
    );
    expect(await type(page, 'GET "b  é"\nSET c "\\xffé"\nGET c')).toBe(
      '"x  ü\\n\\xe2\\x80\\xae" | OK | "\\xff\\xc3\\xa9"',
    );
    expect(await page.innerText('.key:nth-child(2) code')).toBe('b  é');
    expect(await type(page, 'INFO keyspace')).toMatch(/^# Keyspace\ndb0:keys=3,/);
    expect(await type(page, 'MULTI\nhelp get\nEXEC')).toMatch(/^OK \| GET key\n.* \| \(empty array\)$/);

    const long = await type(page, `EVAL "return string.rep('€', 20000)" 0`);
    expect(long).toBe(`"${'€'.repeat(20_000)}"`);
    await type(page, 'EVAL "local t = {} for i = 1, 7000 do t[i] = i end return t" 0');
    await page.click('.more');
    const lines = (await page.innerText('.recent pre')).trimEnd().split('\n');
    expect([lines.length, lines.at(-1)]).toEqual([7000, '7000) (integer) 7000']);
    expect((await type(page, 'SETBIT huge 400000000 1\nGET huge')).length).toBeLessThan(200_000);
    expect(await isInView(page, '.recent .more', '.log')).toBe(true);

    await type(page, 'clear');
    expect(await textOf(page, '.log')).toBe('');
    await page.keyboard.press('ArrowUp');
    expect(await page.inputValue('.terminal textarea')).toBe('GET huge');
    await type(page, 'DEL huge');
  });

  it('lists every key in order, with an exact match first', async () => {
    const page = await browser.open(pageAt(), 'playground', { width: 1280, height: 720 });
    await type(page, 'DEBUG POPULATE 1200 user\nMSET a:user:1 1 "\\xff" 1 "a[1]" 1 a1 1');
    expect(await isInView(page, '.exchange:last-child', '.log')).toBe(true);
    expect((await filterKeys(page, 'user:1')).slice(0, 4)).toEqual([
      'user:1',
      'a:user:1',
      'user:10',
      'user:100',
    ]);
    expect(await filterKeys(page, 'user:?99')).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) => `user:${n}99`));
    expect(await filterKeys(page, 'a[1]')).toEqual(['a[1]', 'a1']);
    expect(await filterKeys(page, '"\\xff"')).toEqual(['"\\xff"']);
    await filterKeys(page, 'nobody');
    expect(await textOf(page, '.keys')).toBe('No key matches.');

    const names = await filterKeys(page, 'user:*');
    for (let turns = 0; turns < 2; turns++) {
      await page.click('.turn:last-child');
      names.push(...(await textOf(page, '.key code')).split(' | '));
    }
    expect(names).toEqual(Array.from({ length: 1200 }, (_, i) => `user:${i}`).sort());

    await page.focus('.key');
    await page.keyboard.press('Enter');
    await expect.poll(() => textOf(page, '.key[aria-current]:focus code')).toBe(names[1000]);

    await type(page, 'SELECT 9\nSET user:brief 1 PX 300');
    await expect.poll(() => textOf(page, 'option')).toBe('db 0: 1,204 keys | db 9: 0 keys');
  });

  it('goes back with the browser, and gives the arrow keys back after Esc', async () => {
    const page = await browser.open(pageAt(), 'stream/2');
    const step = async () => /\d+(?= of)/.exec(await textOf(page, '.words small'))[0];
    await page.click('.stage [data-tip]');
    for (const key of ['Escape', 'ArrowRight', '/', 'Escape', 'ArrowRight']) await page.keyboard.press(key);
    expect(await step()).toBe('4');
    await page.evaluate(() => history.back());
    await expect.poll(step).toBe('3');
    await page.click('[popovertarget]');
    await page.click(`.menu [href="#${TOURS[2].id}"]`);
    await expect.poll(() => textOf(page, '.words h2')).toBe(TOURS[2].steps[0].title);
    expect(await page.isVisible('.menu')).toBe(false);
  });

  it('fits a laptop and a phone, with the drawing, Next and the prompt in view', async () => {
    const page = await browser.open(pageAt(), 'stream');
    for (const [width, height] of [
      [1280, 720],
      [1366, 650],
      [390, 667],
    ]) {
      await page.setViewportSize({ width, height });
      for (const selector of ['.stage', '.primary', '.terminal form', '.theme', '.tabs'])
        expect(await isInView(page, selector), `${selector} at ${width}`).toBe(true);
      const overflow = await page.evaluate(() => {
        const { scrollWidth, scrollHeight } = document.documentElement;
        return [scrollWidth - innerWidth, scrollHeight - innerHeight];
      });
      expect(overflow).toEqual([0, 0]);
    }
    expect((await page.locator('.stage').boundingBox()).height).toBeGreaterThan(300);
  });

  it('keeps the theme and the playground over a reload, for this page alone, and saves the playground', async () => {
    const page = await browser.open(pageAt(), 'playground');
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await paper()).toBe('rgb(247, 243, 238)');
    await page.click('.theme');
    await type(page, 'SELECT 2\nHSET h f "\\x00\\xff\\n"');
    await page.reload();
    expect(await paper()).toBe('rgb(23, 20, 18)');
    expect(await textOf(page, 'option:checked, .identity h2')).toBe('db 2: 1 key | h');

    const engine = createEngine({ rdb: await save(browser, page) });
    engine.call('SELECT', 2);
    expect(engine.call('HSTRLEN', 'h', 'f')).toBe(3);
    engine.close();

    await page.evaluate(() => location.assign('other.html#playground'));
    await expect.poll(() => textOf(page, 'option').catch(() => '')).toBe('db 0: 0 keys');
  });

  it("shows a memory report's keys and figures whole in a narrow window", async () => {
    const engine = createEngine();
    engine.call('HSET', 'a  key  with  spaces', 'f', 1);
    const path = join(scratchFolder(), 'dump.rdb');
    writeFileSync(path, engine.snapshot());
    engine.close();
    writeFileSync(`${path}.html`, (await russet(['rdb', 'memory', path, '--format', 'html'])).stdout);
    const page = await browser.open(`${path}.html`, '', { width: 390 });
    const cell = page.locator('section:last-of-type td').first();
    expect(await cell.innerText()).toBe('a  key  with  spaces');
    expect((await cell.boundingBox()).width).toBeGreaterThan(150);
    expect(
      await page.evaluate(() =>
        [...document.querySelectorAll('section')].some((each) => each.scrollWidth > each.clientWidth),
      ),
    ).toBe(false);
  });
});
