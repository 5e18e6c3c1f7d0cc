import type { ExtensionType } from '@russet/keyspace';
import { bucketsByTable, CuckooFilter } from '../../cuckoo/cuckoo-filter';
import { requireValid } from '../../memory/limits';
import { allocatorOf } from '../../memory/region';
import { bytesFrom, countFrom, typeFrom } from '../shared/type';
import { checkedHeader } from './header';

const VERSION = 4;

export const CUCKOO: ExtensionType<CuckooFilter, CuckooFilter> = typeFrom({
  name: 'MBbloomCF',
  version: VERSION,
  heapOf: ({ tables }) => tables[0].heap,
  memory: ({ tables }) => 120 + 80 * tables.length,
  check: (filter) => filter.check(),
  describe: ({ size, deletions, bucketSize, maxIterations, expansion, tables }) => ({
    items: size,
    deletions,
    bucketSize,
    maxIterations,
    expansion,
    tables: tables.map(({ buckets }) => ({ buckets })),
  }),

  write(filter, output, long) {
    const { tables } = filter;
    output.unsigned(tables.length);
    output.unsigned(tables[0].buckets);
    output.unsigned(filter.size);
    output.unsigned(filter.deletions);
    output.unsigned(filter.bucketSize);
    output.unsigned(filter.maxIterations);
    output.unsigned(filter.expansion);
    for (const table of tables) {
      output.unsigned(table.buckets);
      long.region(table);
    }
  },

  load(input, heap) {
    requireValid(input.version === VERSION, `its version ${input.version} is older than ${VERSION}`);
    const header = checkedHeader({
      tableCount: countFrom(input, 'tables', 1, input.remaining),
      buckets: countFrom(input, 'buckets'),
      size: countFrom(input, 'items'),
      deletions: countFrom(input, 'deletions'),
      bucketSize: countFrom(input, 'bucket size'),
      maxIterations: countFrom(input, 'limit on moves'),
      expansion: countFrom(input, 'expansion'),
    });
    const slots = bucketsByTable(header).map((buckets) =>
      bytesFrom(input, 'slots', countFrom(input, 'buckets', buckets, buckets) * header.bucketSize),
    );
    const filter = new CuckooFilter(header, allocatorOf(heap));
    for (const [i, table] of filter.tables.entries()) table.write(0, slots[i]);
    return filter;
  },

  contents: ({ size, deletions, bucketSize, maxIterations, expansion, tables }) => ({
    items: size,
    deletions,
    bucketSize,
    maxIterations,
    expansion,
    tables: tables.map((table) => table.slice().view()),
  }),
});
