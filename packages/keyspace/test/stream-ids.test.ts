import { Random } from '@russet/bytes/internals';
import { StreamId } from '@russet/containers';
import { expect, test } from 'vitest';
import { IdPrinter } from '../src/features/stream/ids';

test('an ID prints the same whatever was printed before it', () => {
  const random = new Random(1);
  const printer = new IdPrinter();
  const edges = [0n, 10n ** 4n, 10n ** 5n, 2n ** 31n, 2n ** 32n, 1_700_000_000_000n, 2n ** 53n, 10n ** 19n];
  for (let round = 0; round < 400; round++) {
    const edge = edges[random.below(edges.length)];
    for (let step = 0; step < 10; step++) {
      const spread = 10 ** random.below(6);
      const ms = BigInt.asUintN(64, edge + BigInt(random.below(2 * spread) - spread));
      const seq = random.below(spread);
      expect(printer.print(new StreamId(ms, seq)).latin1()).toBe(`${ms}-${seq}`);
    }
  }
});
