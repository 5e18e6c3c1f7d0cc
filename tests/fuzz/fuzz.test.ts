// FUZZ_CASES=1000000 runs for longer. FUZZ_SEED is the first seed, so it also replays a failure.
// The catalog is the engine's, which does no I/O: no generated call can reach a file or another server.

import { setImmediate } from 'node:timers/promises';
import { runInNewContext } from 'node:vm';
import { Random } from '@russet/bytes/internals';
import { createEngine, Flag } from '@russet/keyspace/host';
import { expect, test } from 'vitest';
import { withModules } from '../../apps/server/src/modules';
import { CommandRound } from './command-round';
import { fuzzDecoder } from './decoder-round';

const CASES = Number(process.env.FUZZ_CASES ?? 25_000);
const FIRST_SEED = Number(process.env.FUZZ_SEED ?? 1);
const CASES_PER_ROUND = 500;
const SEEDS = Array.from({ length: Math.ceil(CASES / CASES_PER_ROUND) }, (_, i) => FIRST_SEED + i);
/** A test's own timeout cannot end a loop that never yields. */
const HANG_MS = 60_000;

/** Returns what went wrong, if anything did. */
function attempt(seed: number, play: () => void, context = () => ''): string[] {
  try {
    runInNewContext('play()', { play }, { timeout: HANG_MS });
    return [];
  } catch (error) {
    return [`FUZZ_SEED=${seed} ${context()}\n${(error as Error).stack?.slice(0, 3000)}`];
  }
}

test('the request decoder', { timeout: 0 }, () => {
  const failures = SEEDS.flatMap((seed) =>
    attempt(seed, () => {
      const random = new Random(seed);
      for (let i = 0; i < CASES_PER_ROUND; i++) fuzzDecoder(random);
    }),
  );
  expect(failures.join('\n\n')).toBe('');
});

test("every command's arguments", { timeout: 0 }, async () => {
  const succeeded = new Set<string>();
  const failures: string[] = [];
  for (const seed of SEEDS) {
    const round = new CommandRound(seed);
    const lastCall = () => `after ${JSON.stringify(round.history.at(-1)?.map((word) => word.slice(0, 40)))}`;
    failures.push(...attempt(seed, () => round.play(CASES_PER_ROUND), lastCall));
    for (const name of round.succeeded) succeeded.add(name);
    // An engine's weak references hold it until the event loop turns.
    await setImmediate();
  }
  expect(failures.join('\n\n')).toBe('');
  // A fuzzer that never got past the syntax checks would pass all the rest.
  const writes = createEngine(withModules()).core.catalog.all.filter((command) => command.is(Flag.Write));
  const share = writes.filter(({ fullName }) => succeeded.has(fullName)).length / writes.length;
  expect(share).toBeGreaterThan(SEEDS.length < 20 ? 0 : 0.95);
});
