import { readFileSync } from 'node:fs';
import { createEngine } from '@russet/keyspace';
import { expect, onTestFinished } from 'vitest';
import { feedTo } from '../../../tests/support/follower';
import { timeSeries } from '../src/extension';

export const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

/** Raise it for a long run. */
export const ROUNDS = Number(process.env.SERIES_ROUNDS ?? 1);

/** An engine whose `run` takes commands as text, with `;` between them, and gives the last reply. `reload` saves and loads. */
export function start({ config, ...options } = {}) {
  const db = createEngine({
    extensions: [timeSeries],
    config: { 'enable-debug-command': 'yes', ...config },
    ...options,
  });
  onTestFinished(() => {
    db.core.check();
    db.close();
  });
  const run = (text) =>
    text
      .split('; ')
      .map((line) => (line === 'reload' ? db.restore(db.snapshot()) : db.call(...line.split(' '))))
      .at(-1);
  const info = (key) => {
    const fields = db.call('TS.INFO', key);
    return Object.fromEntries(fields.flatMap((name, i) => (i % 2 === 0 ? [[name, fields[i + 1]]] : [])));
  };
  return Object.assign(db, { run, info, digest: () => db.call('DEBUG', 'DIGEST') });
}

/** An engine that is fed the writes of `db`, at another time and with other settings. */
export function follow(db, config) {
  const follower = start({ config });
  follower.clock.freeze(1000);
  feedTo(follower, db);
  onTestFinished(() => expect([...follower.core.stats.errorsByCode]).toEqual([]));
  return follower;
}
