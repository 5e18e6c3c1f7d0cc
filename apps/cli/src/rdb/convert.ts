import { statSync } from 'node:fs';
import { isSearchData } from '@russet/keyspace/host';
import { RdbWriter } from '@russet/rdb';
import { print } from '../common/output';
import { formatBytes, plural } from '../common/text';
import { writeWhole } from '../common/whole-file';
import { ModuleValues } from './module-values';
import type { Source } from './source';

interface ConvertOptions {
  rdbVersion: number;
  dropSearch?: boolean;
}

/** Writes the file again in another version of the format. */
export async function convert(source: Source, target: string, options: ConvertOptions): Promise<void> {
  const { rdbVersion: version, dropSearch } = options;
  const modules = new ModuleValues();
  let keys = 0;
  let hasSearchData = false;
  await writeWhole(target, statSync(source.path).mode, async (sink) => {
    const writer = new RdbWriter(sink, { version });
    await source.read('Converting', (record) => {
      if (record.kind === 'database-size' && source.isFiltered) return;
      if (record.kind === 'key' && !record.value.isEmpty) keys++;
      if (record.kind === 'module-aux' && isSearchData(record)) {
        hasSearchData = true;
        if (dropSearch) return;
      }
      if (record.kind === 'key' && modules.isNewerThan(record.value, version))
        modules.open(record, (loaded) => writer.key({ ...record, value: loaded.inCell() }));
      else writer.copy(record);
    });
    writer.end();
  });
  await print(
    `Wrote ${plural(keys, 'key')} as RDB version ${version}, ${formatBytes(statSync(target).size)}\n`,
  );
  if (!hasSearchData) return;
  await print(
    dropSearch
      ? "Left out the search module's data\n"
      : "Kept the search module's data, which a Redis without search refuses (--drop-search leaves it out)\n",
  );
}
