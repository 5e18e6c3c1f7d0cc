// Opens RDB files of several shapes in the explorer, and prints the peak memory of the whole browser. Needs Linux.
//   npx tsx apps/cli/scripts/measure-dump.ts [--megabytes 1024] [--browser Chromium] [--only SHAPE] [FILE.rdb]
import { closeSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { Crc64 } from '@russet/bytes';
import { RdbType } from '@russet/rdb';
import type { Page } from 'playwright-core';
import { BROWSERS } from '../test/launchers';
import './embed-page.mjs';

const MIB = 2 ** 20;
const SAMPLE_MILLISECONDS = 250;

// Records are built as text, with one character for each byte.
const bytes = String.fromCharCode;
const length = (n: number) =>
  n < 64 ? bytes(n) : bytes(0x80, n >>> 24, (n >>> 16) & 255, (n >>> 8) & 255, n & 255);
const string = (text: string) => length(text.length) + text;
const stringKey = (name: string, value: string) => bytes(RdbType.String) + string(name) + string(value);

/** Each gives the piece of a file of `size` bytes that has this number, or nothing after the last. */
const SHAPES: Record<string, (index: number, written: number, size: number) => string | false> = {
  ordinary: (index, written, size) =>
    written < size && stringKey(`kind${index % 10}:${index}`, 'v'.repeat(16 + (index % 300))),
  'small-keys': (index, written, size) => written < size && stringKey(`user:${index}`, '0123456789'),
  'distinct-prefixes': (index, written, size) =>
    written < size && stringKey(`${index}:session`, 'v'.repeat(60)),
  'one-hash': (index, _, size) => {
    const fields = Math.ceil(size / 64);
    if (index === 0) return bytes(RdbType.Hash) + string('big:hash') + length(fields);
    return index <= fields && string(`${index}`.padStart(12, 'f')) + string('v'.repeat(50));
  },
};

function makeFile(path: string, shape: (typeof SHAPES)[string], size: number): void {
  const file = openSync(path, 'w');
  const crc = new Crc64();
  const write = (text: string) => {
    const chunk = Buffer.from(text, 'latin1');
    crc.update(chunk);
    writeFileSync(file, chunk);
  };
  let text = `REDIS0011\xfe\0${stringKey('first', 'key')}`;
  for (let index = 0, written = 0, piece = shape(0, 0, size); piece; piece = shape(++index, written, size)) {
    written += piece.length;
    text += piece;
    if (text.length < MIB / 16) continue;
    write(text);
    text = '';
  }
  write(`${text}\xff`);
  const checksum = new Uint8Array(8);
  crc.writeTo(checksum, 0);
  writeFileSync(file, checksum);
  closeSync(file);
}

/** Empty if the process has just ended. */
function procFile(pid: string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

/** What all the browser's processes hold, in bytes: their anonymous and shared memory, but not their program files. */
function browserMemory(): number {
  const processes = readdirSync('/proc').flatMap((pid) => {
    const [, name, parent] = /^\d+ \((.*)\) . (\d+)/.exec(procFile(pid, 'stat')) ?? [];
    return /^\d/.test(pid) && name !== 'esbuild' ? { pid, parent } : [];
  });
  const own = (pid: string) =>
    [...procFile(pid, 'smaps_rollup').matchAll(/^Pss_(?:Anon|Shmem): +(\d+)/gm)].reduce(
      (sum, [, kibibytes]) => sum + 1024 * Number(kibibytes),
      0,
    );
  const under = (root: string): number =>
    processes
      .filter(({ parent }) => parent === root)
      .reduce((sum, { pid }) => sum + own(pid) + under(pid), 0);
  return under(`${process.pid}`);
}

async function peakDuring(work: () => Promise<unknown>): Promise<string> {
  const start = performance.now();
  let peak = 0;
  const sample = () => {
    peak = Math.max(peak, browserMemory());
  };
  const timer = setInterval(sample, SAMPLE_MILLISECONDS);
  await work().finally(() => clearInterval(timer));
  sample();
  return `${Math.round(peak / 1e6)} MB in ${((performance.now() - start) / 1000).toFixed(0)} s`;
}

function settled(page: Page): Promise<unknown> {
  return page.waitForSelector('.working', { state: 'detached' });
}

async function measure(name: string, pagePath: string, path: string): Promise<void> {
  const { launch, path: executablePath } = BROWSERS[flags.browser as keyof typeof BROWSERS];
  // With that flag, shared memory would count as files.
  const browser = await launch({ executablePath, ignoreDefaultArgs: ['--disable-dev-shm-usage'] });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(0);
    await page.goto(`${pathToFileURL(pagePath)}#playground`);
    const idle = Math.round(browserMemory() / 1e6);
    const open = await peakDuring(() => page.setInputFiles('[type=file]', path).then(() => settled(page)));
    const [failure] = await page.locator('.failure p').allTextContents();
    if (failure) throw new Error(failure);
    const keys = await page.textContent('.totals dd');
    const search = await peakDuring(() => page.fill('[type=search]', '77').then(() => settled(page)));
    console.log(`${name}, ${keys} keys: before ${idle} MB; opening ${open}; searching ${search}`);
  } finally {
    await browser.close();
  }
}

const { values: flags, positionals: files } = parseArgs({
  allowPositionals: true,
  options: {
    megabytes: { type: 'string', default: '1024' },
    browser: { type: 'string', default: 'Chromium' },
    only: { type: 'string', default: '' },
  },
});
const folder = mkdtempSync(join(tmpdir(), 'russet-measure-'));
try {
  const [pagePath, path] = ['page.html', 'dump.rdb'].map((name) => join(folder, name));
  writeFileSync(pagePath, (await import('../src/explore/document')).explorerDocument());
  for (const file of files) await measure(file, pagePath, file);
  for (const [name, shape] of Object.entries(SHAPES)) {
    if (files.length > 0 || !name.includes(flags.only)) continue;
    makeFile(path, shape, Number(flags.megabytes) * MIB);
    await measure(name, pagePath, path);
  }
} finally {
  rmSync(folder, { recursive: true });
}
