import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { startServer } from '@russet/server';
import { describe, expect, onTestFinished, test } from 'vitest';
import { REDIS_SERVER, startRedis } from '../support';
import { askRedis, type Exchange, findDifference } from './harness/play';
import { formatTranscript, parseTranscript } from './harness/transcript';

const FIRST_SEED = Number(process.env.DIFFERENTIAL_SEED ?? 0);
const ROUNDS = Number(process.env.DIFFERENTIAL_ROUNDS ?? 100);
const RECORD = Boolean(process.env.DIFFERENTIAL_RECORD);
const MAX_REPORTS = 6;

const here = (path: string) => new URL(path, import.meta.url);
const namesIn = (folder: string, suffix: string) =>
  readdirSync(here(folder))
    .filter((file) => file.endsWith(suffix))
    .map((file) => file.slice(0, -suffix.length));

async function startRusset() {
  const russet = await startServer({ port: 0, config: { 'enable-debug-command': 'yes' } });
  onTestFinished(() => russet.close());
  return russet;
}

describe.skipIf(!REDIS_SERVER)('random rounds', () => {
  test.for(namesIn('generators', '.ts'))('live %s.', { timeout: 120_000 + ROUNDS * 200 }, async (group) => {
    const generator = (await import(`./generators/${group}.ts`)).default;
    const [redis, russet] = await Promise.all([startRedis(), startRusset()]);
    onTestFinished(redis.close);
    const recorded: Exchange[][] = [];
    const reports = new Map<string, string>();
    for (let seed = FIRST_SEED; seed < FIRST_SEED + ROUNDS && reports.size < MAX_REPORTS; seed++) {
      const round = await askRedis(redis.port, generator, seed);
      if (RECORD) recorded.push(round);
      const difference = await findDifference(russet.port, round);
      if (difference && !reports.has(difference.suspect)) {
        reports.set(
          difference.suspect,
          `DIFFERENTIAL_SEED=${seed} DIFFERENTIAL_ROUNDS=1\n${difference.report}`,
        );
      }
    }
    if (reports.size > 0) expect.fail(`Russet differs from Redis\n\n${[...reports.values()].join('\n\n')}\n`);
    if (RECORD) writeFileSync(here(`transcripts/${group}.jsonl`), formatTranscript(recorded));
  });
});

describe('transcripts of Redis', () => {
  test.for(namesIn('transcripts', '.jsonl'))('recorded %s.', async (group) => {
    const russet = await startRusset();
    for (const round of parseTranscript(readFileSync(here(`transcripts/${group}.jsonl`), 'utf8'))) {
      const difference = await findDifference(russet.port, round);
      if (difference) expect.fail(`Russet differs from the transcript\n\n${difference.report}\n`);
    }
  });
});
