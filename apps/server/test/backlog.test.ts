import { Random, Slice } from '@russet/bytes/internals';
import { expect, test } from 'vitest';
import { Backlog } from '../src/replication/backlog';

test('a backlog reads back what was appended, from any offset that it keeps', () => {
  const random = new Random(1);
  const first = 2 ** 40;
  const model = Buffer.from(Uint8Array.from({ length: 2_000_000 }, () => random.below(256)));
  const backlog = new Backlog(first);
  for (let end = 0; end < model.length; ) {
    const start = end;
    end = Math.min(model.length, end + [1, 100, 65_536, 1 + random.below(150_000)][random.below(4)]);
    backlog.append(new Slice(model, start, end));
    const kept = Math.max(backlog.start, backlog.end - random.below(200_000));
    backlog.trim(kept);
    backlog.check();
    expect([kept, backlog.start - 1, first + end + 1].map((at) => backlog.reaches(at))).toEqual([
      true,
      false,
      false,
    ]);
    expect(kept - backlog.start).toBeLessThan(65_536);
    const pieces = [];
    for (let at = kept; at < backlog.end; at += pieces.at(-1).length) pieces.push(backlog.read(at));
    expect(Buffer.concat(pieces).equals(model.subarray(kept - first, end))).toBe(true);
  }
});
