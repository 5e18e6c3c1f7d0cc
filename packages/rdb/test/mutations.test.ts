// RDB_MUTATIONS sets how many are tried, and RDB_MUTATION_SEED which.
import { crc64, Random } from '@russet/bytes/internals';
import { Context } from '@russet/containers';
import { dump, RdbError, readDump, readRdb, toCell, toData } from '@russet/rdb';
import { expect, test } from 'vitest';
import { written } from './contents';
import { checkCell, cutsEvery, outcomesOf } from './outcomes';
import { SAMPLES, VERSIONS, writeSamples } from './samples';

const COUNT = Number(process.env.RDB_MUTATIONS ?? 4000);
const FIRST_SEED = Number(process.env.RDB_MUTATION_SEED ?? 0);
const EDGE_BYTES = [0, 1, 2, 0x3f, 0x40, 0x7f, 0x80, 0x81, 0xc0, 0xc3, 0xe0, 0xf0, 0xf4, 0xfe, 0xff];

const FORMS = VERSIONS.flatMap((version) => [true, false].map((compression) => ({ version, compression })));
const FILES = FORMS.map((form) => written(form, writeSamples));
const PAYLOADS = FORMS.flatMap((form) =>
  SAMPLES.filter(({ since }) => since <= form.version).map(({ cell }) => dump(cell, form)),
).filter(({ length }) => length < 5000);
const ONE_KEY_FILES = FORMS.flatMap((form) =>
  SAMPLES.filter(({ since }) => since <= form.version).map(({ cell }) =>
    written(form, (writer) => writer.key({ db: 0, key: 'k', value: cell })),
  ),
).filter(({ length }) => length < 5000);

/** Changes what comes before the footer, and makes the checksum right again. */
function mutate(original, footerBytes, random) {
  const body = [...original.subarray(0, -footerBytes)];
  for (let changes = 1 + random.below(3); changes > 0; changes--) {
    const at = random.below(body.length);
    const kind = random.below(12);
    if (kind === 0) body.length = at;
    else if (kind === 1) body.splice(at, 1 + random.below(4));
    else if (kind === 2) body.splice(at, 0, random.below(256));
    else if (kind === 3) body.copyWithin(random.below(body.length), at, at + 1 + random.below(16));
    else if (kind < 6) body[at] = EDGE_BYTES[random.below(EDGE_BYTES.length)];
    else if (kind < 9) body[at] += random.below(2) ? 1 : -1;
    else body[at] ^= 1 << random.below(8);
  }
  const mutant = Buffer.concat([Uint8Array.from(body), original.subarray(-footerBytes)]);
  mutant.writeBigUInt64LE(crc64(mutant.subarray(0, -8)), mutant.length - 8);
  return mutant;
}

/** A value that was accepted must keep its invariants, and be accepted again once saved. */
function exercise(value, context) {
  toData(value);
  const cell = toCell(value, context);
  checkCell(cell, value.typeName);
  const payload = dump(cell);
  cell.release();
  expect(() => readDump(payload)).not.toThrow();
}

function load(seed, context) {
  const random = new Random(seed);
  if (seed % 8 !== 0) {
    exercise(readDump(mutate(PAYLOADS[random.below(PAYLOADS.length)], 10, random)).value, context);
    return;
  }
  for (const record of readRdb(mutate(FILES[random.below(FILES.length)], 8, random))) {
    if (record.kind === 'key') exercise(record.value, context);
  }
}

test(`${COUNT} mutations each load soundly or give a typed error, and leak nothing`, { timeout: 0 }, () => {
  const context = new Context({ seed: 1 });
  let refused = 0;
  for (let seed = FIRST_SEED; seed < FIRST_SEED + COUNT; seed++) {
    try {
      load(seed, context);
    } catch (error) {
      if (!(error instanceof RdbError)) throw new Error(`seed ${seed} failed`, { cause: error });
      refused++;
    }
  }
  expect(context.heap.usedBytes).toBe(0);
  expect(refused).toBeGreaterThan(COUNT / 2);
  expect(refused).toBeLessThan(COUNT * 0.95);
});

test(`${COUNT} mutations give the same values or fault in pieces as whole, and leak nothing`, {
  timeout: 0,
}, () => {
  const context = new Context({ seed: 1 });
  let refused = 0;
  for (let seed = FIRST_SEED; seed < FIRST_SEED + COUNT; seed++) {
    const random = new Random(seed);
    const files = seed % 64 === 0 ? FILES : ONE_KEY_FILES;
    const file = mutate(files[random.below(files.length)], 8, random);
    const whole = outcomesOf(file, context);
    const cuts =
      seed % 3 === 0
        ? [random.below(file.length)]
        : cutsEvery(1 + random.below(seed % 3 === 1 ? 2 : 60), file);
    expect(outcomesOf(file, context, cuts), `seed ${seed}`).toEqual(whole);
    if (whole.at(-1)?.fault) refused++;
  }
  expect(context.heap.usedBytes).toBe(0);
  expect(refused).toBeGreaterThan(COUNT / 2);
  expect(refused).toBeLessThan(COUNT * 0.95);
});
