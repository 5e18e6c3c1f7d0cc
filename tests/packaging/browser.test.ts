import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { addLab, CHROMIUM, launch, serve } from './browser-support';
import { Project } from './project';

const PATIENCE = { timeout: 30_000 };
const MEGABYTE = 1024 * 1024;

describe.skipIf(!CHROMIUM)('in Chromium', () => {
  const servers = {};
  let browser: Awaited<ReturnType<typeof launch>>;

  beforeAll(async () => {
    const project = Project.withRusset({ from: 'examples/browser' });
    await project.run('npm', 'run', 'build');
    addLab(project);
    for (const command of ['dev', 'preview']) servers[command] = await serve(project, command);
    browser = await launch(project);
  });

  afterAll(async () => {
    await browser?.close();
    for (const server of Object.values(servers)) server.stop();
  });

  async function visit(url) {
    const page = await browser.newPage();
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    await page.goto(url);
    const shows = (selector, text) => expect.poll(() => page.innerText(selector), PATIENCE).toMatch(text);
    return { page, shows };
  }

  async function visitLab() {
    const { page } = await visit(`${servers.dev.url}lab.html`);
    const run = (place, code) => page.evaluate(([place, code]) => globalThis.run[place](code), [place, code]);
    return { page, run };
  }

  test.for(['dev', 'preview'])(
    'the example survives a reload and a killed worker, under vite %s',
    async (command) => {
      const { page, shows } = await visit(servers[command].url);
      await shows('#notes-status', 'Ready');
      await page.fill('input', '<b>milk</b>');
      await page.click('#add');
      await shows('#notes-status', 'Saved');
      await page.click('#increment', { clickCount: 3 });
      await shows('#count', /^3$/);
      await page.click('#kill');
      await shows('#count', /^3$/);
      await page.reload();
      await shows('#notes', '<b>milk</b>');
      await shows('#count', /^3$/);

      const second = await visit(servers[command].url);
      await second.shows('#notes-status', 'The database in /notes is already open');
      await second.shows('#counter-status', 'The database in /counter is already open');
    },
  );

  test('a worker that is killed in the middle of its writes loses none, and the page goes on from there', async () => {
    const { page, run } = await visitLab();
    const open = "globalThis.db = await openEngine({ dir: 'app/shared' });";
    await run(
      'worker',
      `${open} db.call('BGREWRITEAOF');
      for (;;) if (db.call('INCR', 'n') === 500) postMessage('500 have returned');`,
    );
    await run('kill');
    const count = Number(await run('page', `${open} return db.call('INCR', 'n')`));
    expect(count).toBeGreaterThan(500);

    // With no flush.
    await page.waitForTimeout(1000);
    await page.reload();
    expect(await run('worker', `${open} return db.call('EVAL', "return redis.call('INCR', 'n')", 0)`)).toBe(
      count + 1,
    );
  });

  test.for(['worker', 'page'])('in a %s, a full quota is a full disk', async (place) => {
    const { page, run } = await visitLab();
    const session = await browser.newCDPSession(page);
    const { origin } = new URL(servers.dev.url);
    const setQuota = (quotaSize) => session.send('Storage.overrideQuotaForOrigin', { origin, quotaSize });
    const { usage } = await session.send('Storage.getUsageAndQuota', { origin });
    await setQuota(usage + 12 * MEGABYTE);
    const open = `globalThis.db = await openEngine({ dir: 'full-${place}' });`;
    const refusal = await run(
      place,
      `${open}
      for (globalThis.kept = 0; kept < 1000; kept++) {
        db.call('SET', kept, crypto.getRandomValues(new Uint8Array(60_000)));
        await db.flush();
      }`,
    );
    expect(refusal).toMatch(/^threw .*(quota|space)/i);
    expect(await run(place, "db.call('SET', 'refused', 1)")).toMatch(/^threw MISCONF/);
    const kept = await run(place, 'return kept');
    expect(kept).toBeGreaterThan(50);
    const countKept = `return db.call('EXISTS', ...Array(${kept}).keys())`;
    expect(await run(place, countKept)).toBe(kept);

    await page.reload();
    expect(await run(place, open + countKept)).toBe(kept);
    const large = "db.call('SET', 'large', new Uint8Array(13_000_000)); await db.flush()";
    expect(await run(place, large)).toMatch(/^threw/);
    await setQuota(undefined);
    await expect.poll(() => run(place, "return db.call('SET', 'later', 1)"), PATIENCE).toBe('OK');
    await run(place, 'await db.flush()');
    await page.reload();
    expect(await run(place, `${open} return db.call('EXISTS', 'large', 'later', 'refused')`)).toBe(2);
  });
});
