// Much of the Lua VM is Russet's own: see packages/lua/assembly. Random programs must note the same there as in Redis.

import { describe, expect, onTestFinished, test } from 'vitest';
import { redis, russet } from '../replication/nodes';
import { RawConnection, REDIS_SERVER } from '../support';
import { randomProgram } from './lua/programs';

const ROUNDS = Number(process.env.DIFFERENTIAL_ROUNDS ?? 60);
const FIRST_SEED = Number(process.env.DIFFERENTIAL_SEED ?? 0);

async function evaluator({ port }) {
  const connection = await RawConnection.open(port);
  onTestFinished(() => connection.close());
  let runs = 0;
  return async (source: string) => {
    // Cached programs make each collection longer.
    const isFlushed = ++runs % 10 === 0;
    connection.send([['EVAL', source, '0'], isFlushed ? ['SCRIPT', 'FLUSH'] : ['PING']]);
    const { raw } = await connection.next();
    await connection.next();
    return raw;
  };
}

describe.skipIf(!REDIS_SERVER)('live', () => {
  test('random Lua programs note the same as in Redis', { timeout: 60_000 + ROUNDS * 1000 }, async () => {
    const evaluators = [await evaluator(await russet()), await evaluator(await redis())];
    for (let seed = FIRST_SEED; seed < FIRST_SEED + ROUNDS; seed++) {
      const source = randomProgram(seed);
      const [ours, theirs] = await Promise.all(evaluators.map((evaluate) => evaluate(source)));
      expect(theirs.slice(0, 200), `seed ${seed} runs to its end`).toMatch(/^\*/);
      if (ours !== theirs) expect(ours.split('\r\n'), `seed ${seed}`).toEqual(theirs.split('\r\n'));
    }
  });
});
