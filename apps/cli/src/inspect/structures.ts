import colours from 'picocolors';
import type { ItemsStructure } from '../anatomy/items';
import type { QuicklistStructure } from '../anatomy/list';
import type { Structure } from '../anatomy/model';
import { listNodeText, nodesText } from '../anatomy/sentences';
import type { SketchStructure } from '../anatomy/sketch';
import { formatCount } from '../common/text';
import { arraySections } from './array';
import { faint } from './blocks';
import { columns } from './columns';
import { jsonSections } from './json';
import { cellSections, centroidSections } from './probabilistic';
import { bar, blockSection, section } from './sections';
import { groupSections, streamSections } from './stream';
import { seriesSections } from './time-series';
import { graphSections } from './vector-set';

type Report<Shape> = (structure: Shape, showsHex: boolean) => string[];

function quicklistSections({ nodes, nodeCount }: QuicklistStructure, showsHex: boolean): string[] {
  const rows = nodes.map((node) => [
    `node ${node.index}`,
    `from #${node.first}`,
    listNodeText(node),
    faint(node.isCompressed ? 'LZF in the dump' : ''),
  ]);
  return [
    ...section('Quicklist', nodesText(nodes, nodeCount, 'node'), columns(rows)),
    ...nodes.flatMap(({ index, block }) => (block ? blockSection(block, showsHex, `Node ${index}`) : [])),
  ];
}

function sketchSections({ histogram, block }: SketchStructure, showsHex: boolean): string[] {
  const most = Math.max(1, ...histogram.slice(1));
  const rows = histogram.map((count, rank) => [
    `${rank}`,
    formatCount(count),
    rank > 0 ? bar(count / most, colours.green) : '',
  ]);
  return [
    ...section('Registers', 'how many hold each rank', columns(rows, true)),
    ...blockSection(block, showsHex),
  ];
}

function itemsSection({ remark, first, items }: ItemsStructure): string[] {
  const rows = items.map(({ name, value, note }, i) => [
    faint(`#${first + i}`),
    colours.cyan(name),
    value ? colours.green(value) : '',
    faint(note),
  ]);
  return section('Contents', remark, columns(rows, true));
}

function onlyInMemory({ kind }: Structure): never {
  throw new TypeError(`A dump has no ${kind}`);
}

const REPORTS: { [Shape in Structure as Shape['kind']]: Report<Shape> } = {
  array: arraySections,
  cells: cellSections,
  centroids: centroidSections,
  comparison: ({ blocks }, showsHex) => blocks.flatMap((block) => blockSection(block, showsHex)),
  graph: graphSections,
  groups: groupSections,
  hyperloglog: sketchSections,
  items: itemsSection,
  json: jsonSections,
  packed: ({ block }, showsHex) => blockSection(block, showsHex),
  quicklist: quicklistSections,
  skiplist: onlyInMemory,
  stream: streamSections,
  string: ({ block }, showsHex) => blockSection(block, showsHex),
  table: onlyInMemory,
  'time-series': seriesSections,
};

export function structureSections(structure: Structure, showsHex: boolean): string[] {
  return (REPORTS[structure.kind] as Report<Structure>)(structure, showsHex);
}
