import { CorruptDataError, isHll, type Slice } from '@russet/bytes/internals';
import { Encoding } from '@russet/containers/internals';
import type { CommandSpec } from '../../catalog/command';
import { memory, setting } from '../../config/setting';
import type { ReadonlyEntry } from '../../data/entry';
import { CommandError, WRONG_TYPE } from '../../errors';
import type { Client } from '../../runtime/client';

const NOT_A_SKETCH = new CommandError('WRONGTYPE Key is not a valid HyperLogLog string value.');
const CORRUPT = new CommandError('INVALIDOBJ Corrupted HLL object detected');

export const sparseMaxBytes = setting({
  name: 'hll-sparse-max-bytes',
  type: memory(),
  default: 3000,
  summary: 'The size past which a HyperLogLog turns dense.',
});

/** Refuses a key that holds anything but a HyperLogLog. */
export function asSketch<Opened extends ReadonlyEntry>(entry: Opened | undefined): Opened | undefined {
  if (entry === undefined) return undefined;
  if (entry.encoding > Encoding.RawString) throw WRONG_TYPE;
  if (!isHll(entry)) throw NOT_A_SKETCH;
  return entry;
}

/** Damage behind a valid header shows only when the registers are walked. This makes it an error reply. */
export function reportingDamage(run: (client: Client, args: Slice[]) => void): CommandSpec['run'] {
  return (client, args) => {
    try {
      run(client, args);
    } catch (error) {
      throw error instanceof CorruptDataError ? CORRUPT : error;
    }
  };
}
