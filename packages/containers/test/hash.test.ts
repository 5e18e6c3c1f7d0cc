import { Random, Slice } from '@russet/bytes/internals';
import { Context, Hash, LooseCell, NO_DEADLINE } from '@russet/containers/internals';
import { describe, expect, test } from 'vitest';

const text = (bytes) => bytes && Slice.from(bytes).toString();
const fieldsOf = (hash) => Array.from(hash, ([field]) => text(field));

function contentsOf(hash) {
  const contents = new Map();
  for (const at = hash.cursor.rewind(); at.next(); ) {
    contents.set(at.field.toString(), { value: at.value.toString(), deadline: at.deadline });
  }
  return contents;
}

function randomStep(hash, model, random, fieldCount) {
  const number = random.below(fieldCount);
  const field = number % 3 === 0 ? String(number) : `f${number}`;
  const time = 1 + random.below(1000);
  const old = model.get(field);
  const action = random.below(20);
  if (action < 9) {
    const value = random.below(2) ? String(random.int32()) : 'v'.repeat(random.below(60));
    const keep = action < 4;
    expect(hash.set(field, value, keep)).toBe(old === undefined);
    model.set(field, { value, deadline: keep && old ? old.deadline : NO_DEADLINE });
  } else if (action < 12) {
    expect(hash.delete(field)).toBe(model.delete(field));
  } else if (action < 19) {
    const deadline = action === 18 ? NO_DEADLINE : time;
    expect(hash.setDeadline(field, deadline)).toBe(old !== undefined);
    if (old) old.deadline = deadline;
  } else {
    const due = [...model.keys()].filter((name) => model.get(name).deadline < time / 4);
    expect(hash.countDueBefore(time / 4)).toBe(due.length);
    expect(
      hash
        .expire(time / 4)
        .map(text)
        .sort(),
    ).toEqual(due.sort());
    for (const name of due) model.delete(name);
  }
  expect([text(hash.get(field)), hash.deadlineOf(field), hash.size, hash.earliestDeadline]).toEqual([
    model.get(field)?.value,
    model.get(field)?.deadline,
    model.size,
    Math.min(...Array.from(model.values(), ({ deadline }) => deadline)),
  ]);
}

describe('Hash', () => {
  test.each([
    ['listpackex', 30, 512],
    ['hashtable', 6, 0],
    ['hashtable', 300, 40],
  ])('agrees with a Map as a %s of up to %i fields', (encoding, fieldCount, hashMaxListpackEntries) => {
    const context = new Context({ seed: 1, hashMaxListpackEntries });
    const hash = new Hash(context);
    const model = new Map();
    const random = new Random(fieldCount);
    for (let step = 1; step <= 3000; step++) {
      randomStep(hash, model, random, fieldCount);
      if (step % 100 > 0) continue;
      context.heap.drainSparsePages();
      while (hash.cell.object?.compact(8) === false);
      const copy = LooseCell.copyOf(hash.cell);
      for (const each of [hash, new Hash(copy)]) {
        each.check();
        expect(contentsOf(each)).toEqual(model);
      }
      copy.release();
      expect(context.heap.usedBytes).toBe(hash.cell.object?.memoryUsage() ?? 0);
    }
    expect(hash.encoding).toBe(encoding);
  });

  test.each([1, 254, 255, 16_366, 20_000])(
    'a field of %i bytes keeps its value when it gets a deadline',
    (length) => {
      const hash = new Hash({ hashMaxListpackEntries: 0 });
      const fields = ['a', 'b', 'c'].map((letter) => letter.repeat(length));
      for (const field of fields) hash.set(field, 'vv');
      hash.setDeadline(fields[1], 5);
      hash.check();
      expect(fields.map((field) => hash.deadlineOf(field))).toEqual([NO_DEADLINE, 5, NO_DEADLINE]);
      expect(fields.map((field) => String(hash.get(field)))).toEqual(fields.map(() => '118,118'));
    },
  );

  test('becomes a table on going past either limit, and stays one', () => {
    const many = new Hash();
    for (let i = 0; i < 512; i++) many.set(`f${i}`, 'v'.repeat(64));
    expect(many.encoding).toBe('listpack');
    many.set('one more', '');
    many.delete('f0');
    const long = new Hash();
    long.set('f', 'v'.repeat(65));
    expect([many.encoding, long.encoding]).toEqual(['hashtable', 'hashtable']);
  });

  test('keeps a listpackex in the order of its deadlines', () => {
    const hash = new Hash();
    for (const field of 'abcd') hash.set(field, '1');
    hash.setDeadline('c', 20);
    hash.setDeadline('d', 20);
    hash.setDeadline('b', 10);
    expect(fieldsOf(hash)).toEqual(['b', 'd', 'c', 'a']);
    hash.setDeadline('d', NO_DEADLINE);
    hash.setDeadline('a', NO_DEADLINE);
    expect(fieldsOf(hash)).toEqual(['b', 'c', 'a', 'd']);
    expect(hash.describe(1, 1)).toMatchObject({
      encoding: 'listpackex',
      listpack: { elements: [{ value: 'c' }, { value: '1' }, { value: '20' }] },
    });
  });

  test('a table pays for deadlines only while it has some', () => {
    const hash = new Hash({ hashMaxListpackEntries: 0 });
    hash.set('f', 'v');
    const usage = () => hash.cell.context.heap.usedBytes;
    const plain = usage();
    hash.setDeadline('f', 5);
    expect(usage()).toBeGreaterThan(plain + 8);
    hash.set('f', 'w');
    // The field keeps the room for its tag, until it is deleted.
    expect(usage()).toBe(plain + 8);
    hash.set('g', 'v');
    hash.delete('f');
    expect(usage()).toBe(plain);
  });

  test.each([0, -1, 1.5, Number.NaN, 2 ** 46])('refuses the deadline %d', (deadline) => {
    expect(() => new Hash().setDeadline('f', deadline)).toThrow(RangeError);
  });
});
