import { once } from 'node:events';
import { readFileSync, renameSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { RUSSET, russet, scratchFolder, start } from './program';

describe('explore', () => {
  it('serves its page only on loopback, by name and at the path that it printed', async () => {
    const { child, output } = start([...RUSSET, 'explore']);
    await once(child.stdout, 'data');
    const url = new URL(/http:\S+/.exec(output.stdout)[0]);
    const status = async (address, host = url.host) =>
      (await once(get(address, { headers: { host } }), 'response'))[0].resume().statusCode;
    expect(url.hostname).toBe('127.0.0.1');
    expect(await (await fetch(url)).text()).toContain('<title>Russet explorer</title>');
    expect(await status(url, `localhost:${url.port}`)).toBe(200);
    expect(await status(url, 'localhost.example')).toBe(403);
    expect(await status(url.origin)).toBe(404);
  });

  it('writes a page that is as private as its file', async () => {
    const [path, page] = ['dump.rdb', 'page.html'].map((name) => join(scratchFolder(), name));
    writeFileSync(path, 'REDIS0004\xff', { encoding: 'latin1', mode: 0o600 });
    expect((await russet(['explore', path, '--html', page])).code).toBe(0);
    expect(statSync(page).mode & 0o777).toBe(0o600);
  });

  it('refuses a file that is damaged or too big for --html, and never writes over a dump', async () => {
    const path = join(scratchFolder(), 'dump.rdb');
    const refusal = async (...args) => {
      const { code, stderr } = await russet(['explore', ...args]);
      expect(code).toBe(1);
      return stderr;
    };
    writeFileSync(path, 'REDIS0011');
    expect(await refusal('--html', path)).toContain('must end in .html');
    expect(readFileSync(path, 'utf8')).toBe('REDIS0011');
    expect(await refusal(path)).toMatch(/^Could not explore .*dump.rdb: /);
    truncateSync(path, 33 * 2 ** 20);
    expect(await refusal(path, '--html', `${path}.html`)).toMatch(
      /at 33.0 MiB, it is more than .* Leave out --html/,
    );
    writeFileSync(path, 'REDIS0099', { flag: 'r+' });
    expect(await refusal(path)).toContain('RDB version 99 cannot be read');
  });

  it('serves ranges of a large file, for as long as it is the file that was opened', async () => {
    const path = join(scratchFolder(), 'dump.rdb');
    writeFileSync(path, 'REDIS0011');
    truncateSync(path, 33 * 2 ** 20);
    const { child, output } = start([...RUSSET, 'explore', path]);
    await once(child.stdout, 'data');
    const url = new URL(/http:\S+/.exec(output.stdout)[0]);
    const read = async (range, address = `${url}/file`) => {
      const response = await fetch(address, { headers: { range: `bytes=${range}` } });
      return response.ok ? response.text() : response.status;
    };
    renameSync(path, `${path}.old`);
    writeFileSync(path, 'a newer save');
    expect(await read('5-8')).toBe('0011');
    expect(await read('5-8', `${url.origin}/file`)).toBe(404);
    expect(await read(`5-${2 ** 30}`)).toBe(416);
    truncateSync(`${path}.old`, 100);
    expect(await read('5-8')).toBe(409);
  });
});
