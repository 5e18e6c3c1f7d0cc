import { statSync } from 'node:fs';
import { RdbWriter } from '@russet/rdb';
import { print } from '../common/output';
import { formatBytes, plural } from '../common/text';
import { writeWhole } from '../common/whole-file';
import type { Source } from './source';

/** Writes the file again in another version of the format. */
export async function convert(source: Source, target: string, version: number): Promise<void> {
  let keys = 0;
  await writeWhole(target, statSync(source.path).mode, async (sink) => {
    const writer = new RdbWriter(sink, { version });
    await source.read('Converting', (record) => {
      if (record.kind === 'database-size' && source.isFiltered) return;
      if (record.kind === 'key' && !record.value.isEmpty) keys++;
      writer.copy(record);
    });
    writer.end();
  });
  await print(
    `Wrote ${plural(keys, 'key')} as RDB version ${version}, ${formatBytes(statSync(target).size)}\n`,
  );
}
