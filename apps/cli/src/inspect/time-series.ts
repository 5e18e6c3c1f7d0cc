import colours from 'picocolors';
import type { BitField } from '../anatomy/sample-bits';
import { nodesText } from '../anatomy/sentences';
import { chunkText, type SeriesSample, type SeriesStructure } from '../anatomy/time-series';
import { plural } from '../common/text';
import { faint } from './blocks';
import { columns } from './columns';
import { section } from './sections';

function bitsText({ fields }: SeriesSample, part: BitField['part'], paint: (text: string) => string): string {
  return fields
    .filter((field) => field.part === part)
    .map(({ role, text }) => (role === 'data' ? paint(text) : faint(text)))
    .join(' ');
}

function sampleRow(sample: SeriesSample, showsHex: boolean): string[] {
  const { at, time, value, bits, isExpired } = sample;
  return [
    faint(`#${at}`),
    colours.cyan(time),
    colours.green(value),
    faint(bits === 0 ? 'header' : plural(bits, 'bit')),
    ...(showsHex ? [bitsText(sample, 'time', colours.cyan), bitsText(sample, 'value', colours.green)] : []),
    faint(isExpired ? 'past the retention' : ''),
  ];
}

export function seriesSections(structure: SeriesStructure, showsHex: boolean): string[] {
  const { chunks, chunkCount, shares, isCompressed } = structure;
  const rows = chunks.map((chunk) => [
    `chunk ${chunk.index}`,
    `from #${chunk.first}`,
    chunk.count > 0 ? `${chunk.firstTime}–${chunk.lastTime}` : '',
    chunkText(chunk),
  ]);
  return [
    ...section('Chunks', nodesText(chunks, chunkCount, 'chunk'), columns(rows)),
    ...shares.flatMap(({ index, samples }) =>
      section(
        `Chunk ${index}`,
        isCompressed ? 'compressed' : 'uncompressed',
        columns(
          samples.map((sample) => sampleRow(sample, showsHex)),
          true,
        ),
      ),
    ),
  ];
}
