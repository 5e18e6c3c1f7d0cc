import { print } from '../../common/output';
import type { Source } from '../source';
import { asHtml } from './html-report';
import { Tally, type TallyOptions } from './tally';
import { asCsv, asTables } from './text-reports';

export const FORMATS = { table: asTables, csv: asCsv, html: asHtml };

export async function memory(
  source: Source,
  options: TallyOptions & { format: keyof typeof FORMATS },
): Promise<void> {
  const tally = new Tally(options);
  await source.readKeys('Measuring', (record) => tally.add(record));
  await print(FORMATS[options.format](tally.report(source.path)));
}
