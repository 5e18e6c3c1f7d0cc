import type { Slice } from '@russet/bytes';
import { print } from '../../common/output';
import { displayName } from '../../common/text';
import type { Source } from '../source';
import { asHtml } from './html-report';
import { Tally, type TallyOptions } from './tally';
import { asCsv, asTables } from './text-reports';

export const FORMATS = { table: asTables, csv: asCsv, html: asHtml };

interface Filters {
  db?: number[];
  type?: string[];
  pattern?: Slice;
}

function flagsOf({ db, type, pattern }: Filters): string {
  const flags = [
    db && `--db ${db}`,
    type && `--type ${type}`,
    pattern && `--pattern ${displayName(pattern.view())}`,
  ];
  return flags.filter(Boolean).join(' ');
}

export async function memory(
  source: Source,
  options: TallyOptions & Filters & { format: keyof typeof FORMATS },
): Promise<void> {
  const tally = new Tally(options);
  await source.readKeys('Measuring', (record) => tally.add(record));
  const subset = source.isFiltered ? flagsOf(options) : undefined;
  await print(FORMATS[options.format](tally.report(source.path, subset)));
}
