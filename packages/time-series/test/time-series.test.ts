import { Random } from '@russet/bytes/internals';
import { expect, test } from 'vitest';
import { describeSamples, TimeSeries } from '../src';
import { ROUNDS } from './support';

const pairs = (samples) => [...samples].map(({ time, value }) => [BigInt(time), value]);
const sum = (values) => values.reduce((a, b) => a + b, 0);

const AGGREGATES = {
  sum,
  avg: (values) => sum(values) / values.length,
  min: (values) => Math.min(...values),
  range: (values) => Math.max(...values) - Math.min(...values),
  count: (values) => values.length,
  first: (values) => values[0],
  last: (values) => values.at(-1),
};

function bucketed(samples, aggregator, duration, align) {
  const buckets = new Map();
  for (const [time, value] of samples.filter(([, value]) => !Number.isNaN(value))) {
    const start = time - ((((time - align) % duration) + duration) % duration);
    const key = start < 0n ? 0n : start;
    buckets.set(key, [...(buckets.get(key) ?? []), value]);
  }
  return [...buckets].map(([start, values]) => [start, AGGREGATES[aggregator](values)]);
}

test.for(Array.from({ length: 24 * ROUNDS }, (_, seed) => seed))('follows a plain model, seed %i', (seed) => {
  const random = new Random(seed);
  const pick = (choices) => choices[random.below(choices.length)];
  const origin = [0n, 1_767_225_600_000n, 2n ** 53n - 300n, 2n ** 62n][seed % 4];
  const step = pick([1n, 1n, 37n, 100_000n, 2n ** 33n]);
  const [aggregator, duration, align] = [
    pick(Object.keys(AGGREGATES)),
    step * pick([3n, 20n]),
    pick([0n, 7n]),
  ];
  const series = new TimeSeries({
    compressed: seed % 3 > 0,
    chunkSize: pick([48, 64, 256]),
    duplicates: 'last',
  });
  const compaction = series.compaction(aggregator, duration, { align, chunkSize: 48 });
  const model = new Map();
  const sorted = () => [...model].sort(([a], [b]) => (a < b ? -1 : 1));
  let clock = 0;
  const timeAt = (tick) => origin + BigInt(tick) * step;
  const anyTime = () => timeAt(random.below(clock + 5));
  for (let i = 0; i < 400; i++) {
    const roll = random.below(20);
    if (roll < 17) {
      if (roll < 11) clock += pick([1, 1, 2, 30]);
      const time = roll < 14 ? timeAt(clock) : anyTime();
      const value = pick([
        0,
        1,
        1,
        Number.NaN,
        random.below(100) / 4,
        random.fraction() * 2 ** (random.below(400) - 200),
      ]);
      expect(series.add(time, value)).toBe(true);
      if (!Number.isNaN(value) || !model.has(time)) model.set(time, value);
    } else if (roll === 17) {
      const from = anyTime();
      const to = from + step * pick([0n, 5n, 60n, 400n]);
      const gone = sorted().filter(([time]) => time >= from && time <= to);
      for (const [time] of gone) model.delete(time);
      expect(series.delete(from, to)).toBe(gone.length);
    } else {
      const [from, to, reverse] = [anyTime(), anyTime(), roll === 18];
      const within = sorted().filter(([time]) => time >= from && time <= to);
      if (reverse) within.reverse();
      expect(pairs(series.range({ from, to, reverse }))).toEqual(within);
      expect(pairs(series.aggregate(aggregator, duration, { from, to, reverse, align }))).toEqual(
        bucketed(within, aggregator, duration, align),
      );
      const all = sorted();
      const open = bucketed(
        all.slice(-1).map(([time]) => [time, 0]),
        aggregator,
        duration,
        align,
      )[0]?.[0];
      expect(pairs(compaction)).toEqual(
        bucketed(all, aggregator, duration, align).filter(([start]) => start !== open),
      );
      series.check();
      compaction.check();
    }
  }
  expect([series.size, pairs(series)]).toEqual([model.size, sorted()]);
});

test('keeps every bit of a value, and every size of gap', () => {
  const values = [
    0,
    -0,
    5e-324,
    -Number.MAX_VALUE,
    Number.POSITIVE_INFINITY,
    Number.NaN,
    1,
    1 + 2 ** -52,
    -1,
    2 ** -31,
  ];
  const series = new TimeSeries();
  const expected = [];
  let time = 0n;
  for (let bits = 0n; bits < 60n; bits++) {
    for (const gap of [1n, 2n ** bits, 1n, 2n ** bits + 1n, 1n, 2n ** bits + 2n]) {
      time += gap;
      expected.push([time, values[((expected.length * 7) % 11) % values.length]]);
      series.add(...expected.at(-1));
    }
  }
  expect(pairs(series)).toEqual(expected);
  expect(pairs(series.describe().chunks.flatMap((chunk) => [...describeSamples(chunk)]))).toEqual(expected);
});

test('rewriting the last sample gives the bytes that adding it would have', () => {
  const [counter, plain] = [new TimeSeries({ duplicates: 'sum' }), new TimeSeries()];
  for (let time = 1; time < 300; time++) {
    for (let i = 0; i < (time % 9) + 1; i++) counter.add(time, 0.1 * time);
    plain.add(time, counter.last.value);
  }
  expect(counter.describe()).toEqual(plain.describe());
});

test('hides samples past the retention at once, and drops them by chunks', () => {
  const series = new TimeSeries({ retention: 100, chunkSize: 48 });
  for (let time = 0; time <= 10_000; time++) series.add(time, time);
  expect([series.size, series.range().next().value, series.add(9899, 1)]).toEqual([
    101,
    { time: 9900, value: 9900 },
    false,
  ]);
  expect(series.describe().count).toBeLessThan(200);
});

test('an average does not overflow', () => {
  const series = new TimeSeries();
  for (let time = 0; time < 4; time++) series.add(time, 1.5e308);
  expect(series.aggregate('avg', 10).next().value.value / 1.5e308).toBeCloseTo(1, 12);
});

test('refuses what it cannot keep', () => {
  const series = new TimeSeries();
  for (const time of [-1, 0.5, 2 ** 53, 2n ** 63n, '1'])
    expect(() => series.add(time, 1)).toThrow(RangeError);
  expect(() => series.add(1, '1')).toThrow(TypeError);
  expect(() => series.aggregate('mode', 10)).toThrow('Expected one of');
  expect(() => series.compaction('sum', 0)).toThrow('from 1');
  expect(() => series.compaction('sum', 5).compaction('sum', 10)).toThrow('cannot have compactions');
  expect(() => new TimeSeries({ chunkSize: 50 })).toThrow('multiple of 8');
  expect([series.add(1, 1), series.add(1, 2), series.add(2, 2)]).toEqual([true, false, true]);
  expect(() => {
    for (const { time } of series) series.delete(time);
  }).toThrow('changed while');
});
