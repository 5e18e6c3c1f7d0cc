import { expect, test } from 'vitest';
import { MAX_STRING_LENGTH, Random, Sds } from '../src/internals';

const MEGABYTE = 1024 * 1024;

test('starts exact, doubles below 1 MB, and adds 1 MB above', () => {
  const sds = new Sds('abc');
  expect(sds.free).toBe(0);
  expect(sds.append('de').free).toBe(5);
  expect(sds.append('fghij').free).toBe(0);
  expect(sds.append(new Uint8Array(3 * MEGABYTE)).free).toBe(MEGABYTE);
});

test('keeps its room until asked to give it back', () => {
  const sds = new Sds('hello world');
  sds.resize(5);
  expect(sds.free).toBe(6);
  sds.shrinkToFit();
  expect([sds.toString(), sds.free]).toEqual(['hello', 0]);
});

test('refuses to pass 512 MB, and stays as it was', () => {
  const sds = new Sds('a');
  expect(() => sds.write(MAX_STRING_LENGTH, 'b')).toThrow(RangeError);
  expect(sds.toString()).toBe('a');
});

test('behaves like a string that is padded with zeros', () => {
  const random = new Random(4);
  const sds = new Sds();
  let model = '';
  for (let step = 0; step < 1000; step++) {
    const offset = random.below(model.length + 10);
    if (random.below(4) === 0) {
      model = model.slice(0, offset);
      sds.resize(model.length);
    } else {
      const text = `${step}\0`.repeat(random.below(5));
      model = model.padEnd(offset, '\0').slice(0, offset) + text + model.slice(offset + text.length);
      sds.write(offset, text);
    }
    sds.check();
    expect(sds.toString()).toBe(model);
  }
});
