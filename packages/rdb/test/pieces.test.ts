import { Context } from '@russet/containers';
import { expect, test } from 'vitest';
import { written } from './contents';
import { cutsEvery, outcomesOf } from './outcomes';
import { SAMPLES } from './samples';

const FORMS = [{ version: 9 }, { version: 14 }];

test.each(SAMPLES)('a $name builds the same wherever its file is cut', ({ cell, since }) => {
  const context = new Context({ seed: 1 });
  for (const form of FORMS.filter(({ version }) => version >= since)) {
    const file = written(form, (writer) => writer.key({ db: 0, key: 'k', value: cell, expiresAt: 5 }));
    const whole = outcomesOf(file, context);
    const everywhere = cutsEvery(1, file);
    expect(whole).toMatchObject([{ key: 'k', data: {} }]);
    for (const cuts of [everywhere, ...everywhere.map((cut) => [cut])]) {
      expect(outcomesOf(file, context, cuts), `cut at ${cuts}`).toEqual(whole);
    }
  }
  expect(context.heap.usedBytes).toBe(0);
});
