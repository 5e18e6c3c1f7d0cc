import { readFileSync } from 'node:fs';
import { createEngine } from '@russet/keyspace';
import { Client, FeedTarget, Session } from '@russet/keyspace/host';
import { expect, onTestFinished } from 'vitest';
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
  const link = new Session(new Client(follower.core, 'primary'));
  const replay = ({ bytes, start, end }) => {
    link.receive(bytes, start, end);
    while (link.run());
    link.client.reply.clear();
  };
  db.core.feed.subscribe(FeedTarget.Replicas, replay, expect.unreachable);
  onTestFinished(() => expect([...follower.core.stats.errorsByCode]).toEqual([]));
  return follower;
}
