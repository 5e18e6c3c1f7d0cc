import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, vi } from 'vitest';
import { BROWSERS } from './launchers';

/**
 * Declares tests once for each browser, skipped where it is missing or its variable is empty. They are given
 * `{ name, open, downloaded }`. `open(path or address, place, { width, height })` gives a page with storage of its own, and fails
 * the test if that page throws, logs anything or asks for anything outside its own address.
 */
export function inEachBrowser(title, declare) {
  for (const [name, { path, launch }] of Object.entries(BROWSERS)) {
    describe.skipIf(!path)(`${title} in ${name}`, () => {
      let browser: Browser;
      let downloadsPath: string;
      beforeAll(async () => {
        downloadsPath = mkdtempSync(join(tmpdir(), 'russet-downloads-'));
        browser = await launch({ executablePath: path, downloadsPath });
      });
      afterAll(async () => {
        await browser?.close();
        rmSync(downloadsPath, { recursive: true, force: true });
      });
      declare({ name, open: (...where) => open(browser, ...where), downloaded: () => take(downloadsPath) });
    });
  }
}

/** The bytes of the next download. It watches the folder, as Playwright misses Firefox's event for a link's download. */
async function take(folder) {
  const finished = () => {
    const [name, ...others] = readdirSync(folder);
    const isWhole = name && others.length === 0 && !/\.(part|crdownload)$|^\./.test(name);
    return isWhole && statSync(join(folder, name)).size > 0 && join(folder, name);
  };
  const path = await vi.waitUntil(finished, { timeout: 30_000 });
  const bytes = readFileSync(path);
  rmSync(path);
  return bytes;
}

export const addressOf = (path) => (path.startsWith('http:') ? path : `${pathToFileURL(path)}`);

async function open(browser, path, place = '', { width = 1440, height = 860 } = {}) {
  const page = await browser.newPage({ viewport: { width, height } });
  const address = addressOf(path);
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => problems.push(message.text()));
  page.on('request', (request) => {
    const isOwn = [address, 'blob:', 'data:'].some((start) => request.url().startsWith(start));
    if (!isOwn && !request.isNavigationRequest()) problems.push(request.url());
  });
  onTestFinished(async () => {
    await page.close();
    expect(problems).toEqual([]);
  });
  await page.goto(`${address}#${place}`);
  return page;
}

/** The text of whatever matches. The pieces of one match are joined by spaces, and the matches by bars. */
export function textOf(page, selector) {
  return page.evaluate((selector) => {
    const pieces = (node) =>
      node.nodeType === Node.TEXT_NODE ? node.data : [...node.childNodes].flatMap(pieces);
    return [...document.querySelectorAll(selector)].map((element) => pieces(element).join(' ')).join(' | ');
  }, selector);
}

/** Enters lines at the prompt, and gives their replies once they have run. */
export async function type(page, lines) {
  await page.evaluate((lines) => {
    const prompt = document.querySelector('.terminal form > *');
    prompt.focus();
    prompt.value = lines;
  }, lines);
  await page.keyboard.press('Enter');
  await page.waitForFunction(() => !document.querySelector('.terminal[aria-busy=true]'));
  return textOf(page, '.recent pre');
}
