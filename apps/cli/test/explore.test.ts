import { once } from 'node:events';
import { readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { createEngine } from '@russet/keyspace';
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

  it('refuses a file that is too big or damaged, and never writes over a dump', async () => {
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
    truncateSync(path, 17 * 2 ** 20);
    expect(await refusal(path)).toMatch(/at 17.0 MiB, it is more than .* `russet rdb memory`/);

    const engine = createEngine();
    engine.call('SETBIT', 'sparse', 2 ** 30 + 8, 1);
    writeFileSync(path, engine.snapshot());
    engine.close();
    expect(await refusal(path)).toMatch(/it expands to more than .* `russet rdb memory`/);
  });
});
