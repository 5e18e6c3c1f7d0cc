import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const COUNT = 250_000;
/** Its ID, time and count in the group's list, and its ID in its consumer's. */
const SAVED_BYTES = 41;

test('pending entries are saved, dumped, copied and listed without an object for each', () => {
  const script = fileURLToPath(new URL('./many-pending.ts', import.meta.url));
  const flags = ['--max-old-space-size=48', '--import', 'tsx'];
  const { copied, bytes } = JSON.parse(
    execFileSync(process.execPath, [...flags, script, `${COUNT}`], { encoding: 'utf8' }),
  );
  expect(copied).toBe(COUNT);
  for (const name of ['dump', 'save', 'slicedSave']) expect(bytes[name] / COUNT).toBeCloseTo(SAVED_BYTES, 1);
  expect(bytes.info / COUNT).toBeGreaterThan(SAVED_BYTES);
});
