import colours from 'picocolors';
import type { Cell, CellsStructure, Slot } from '../anatomy/cells';
import type { Centroid, CentroidsStructure } from '../anatomy/centroids';
import { formatCount } from '../common/text';
import { faint } from './blocks';
import { columns } from './columns';
import { bar, section } from './sections';

const CELLS_ON_A_LINE = 8;
const SLOTS_ON_A_LINE = 16;

function slotText({ text, isFree, visit }: Slot): string {
  if (visit) return colours.inverse(text);
  return isFree ? faint(text) : colours.green(text);
}

function cellLines(cells: Cell[], { noun }: CellsStructure): string[] {
  const fitting = Math.ceil(SLOTS_ON_A_LINE / cells[0].slots.length);
  const across = noun === 'bit' ? CELLS_ON_A_LINE : Math.min(CELLS_ON_A_LINE, fitting);
  const cellText = ({ slots }: Cell) => {
    const texts = slots.map(slotText);
    return noun === 'bit' ? texts.join('') : `[${texts.join(' ')}]`;
  };
  const rows: string[][] = [];
  for (let i = 0; i < cells.length; i += across)
    rows.push([faint(`${noun} ${cells[i].number}`), ...cells.slice(i, i + across).map(cellText)]);
  return columns(rows);
}

export function cellSections(structure: CellsStructure): string[] {
  const { arrays, search } = structure;
  const probes = (search?.probes ?? []).map(({ place, holds, isHit }) => [
    place,
    isHit ? colours.green(holds) : holds,
  ]);
  return [
    ...section('Probes', `${probes.length} of ${formatCount(search?.probeCount ?? 0)}`, columns(probes)),
    ...arrays.flatMap(({ name, remark, cells }) => section(name, remark, cellLines(cells, structure))),
  ];
}

export function centroidSections({ merged, waiting, heaviest }: CentroidsStructure): string[] {
  const row = ({ at, mean, weight }: Centroid) => [
    faint(`#${at}`),
    colours.cyan(`${mean}`),
    formatCount(weight),
    bar(weight / heaviest, colours.green),
  ];
  return section(
    'Centroids',
    'the mean of each, and its number of values',
    columns([...merged, ...waiting].map(row), true),
  );
}
