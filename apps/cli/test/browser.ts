import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';

const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'chromium'));

export const CHROMIUM = process.env.CHROMIUM || onPath.find(existsSync);

const QUIET = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map(
  (name) => `--disable-${name}`,
);

export const launch = () => chromium.launch({ executablePath: CHROMIUM, args: [...QUIET, '--no-first-run'] });

/** Opens a saved page with no network. The test fails if the page throws, logs an error or asks for anything. */
export async function open(browser, path, place = '') {
  const page = await browser.newPage({
    offline: true,
    reducedMotion: 'reduce',
    viewport: { width: 1440, height: 860 },
  });
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => problems.push(message.text()));
  page.on('request', (request) => request.isNavigationRequest() || problems.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(problems).toEqual([]);
  });
  await page.goto(`${pathToFileURL(path)}#${place}`);
  return page;
}

/** The text of whatever matches. The pieces of one match are joined by spaces, and the matches by bars. */
export function textOf(page, selector) {
  return page.$$eval(selector, (elements) => {
    const pieces = (node) =>
      node.nodeType === Node.TEXT_NODE ? node.data : [...node.childNodes].flatMap(pieces);
    return elements.map((element) => pieces(element).join(' ')).join(' | ');
  });
}

export async function type(page, line) {
  await page.fill('.terminal input', line);
  await page.keyboard.press('Enter');
  return textOf(page, '.recent pre');
}
