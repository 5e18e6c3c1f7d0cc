import { expect, test } from 'vitest';
import { pipeline, setUp } from './recording-engine';

const range = (count) => Array.from({ length: count }, (_, i) => i);

test('a pipeline on large tables gets the replies that single commands get, whatever it asks', () => {
  const engines = [setUp(), setUp()];
  for (const { call } of engines) {
    for (const key of ['y', 'z'])
      call(['ZADD', key, ...range(21_000).flatMap((i) => [`${i >> 2}`, `m${i}`]), 'inf', 'top']);
    call(['SADD', 'set', ...range(21_000).map((i) => `m${i}`)]);
    call(['MSET', ...range(21_000).flatMap((i) => [`k${i}`, ''])]);
    call('EXPIRE k1 99');
  }
  const lines = range(12).flatMap((i) => [
    `ZINCRBY z ${i * 7} m${i * 1000}`,
    `ZADD y ${i * 400} m${20_995 + i}`,
    `ZRANK z m${i * 1000}`,
    `ZREM y m${i}`,
    ['ZINCRBY z -inf top', 'ZADD z word m1', 'ZADD z m1', 'ZRANK set m1', 'ZRANK none m1', 'PING'][i % 6],
    `SISMEMBER set m${i * 2000}`,
    `TTL k${i}`,
    'ZCARD y',
  ]);
  const [together, alone] = engines.map(({ core }) => core);
  expect(pipeline(together, lines)).toEqual(lines.flatMap((line) => pipeline(alone, [line])));
});
