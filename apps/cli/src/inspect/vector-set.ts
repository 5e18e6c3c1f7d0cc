import colours from 'picocolors';
import type { GraphStructure } from '../anatomy/vector-set';
import { plural } from '../common/text';
import { faint } from './blocks';
import { columns } from './columns';
import { section } from './sections';

export function graphSections({ nodes, levels }: GraphStructure): string[] {
  const nameOf = (slot: number) => nodes.find((node) => node.slot === slot)?.name;
  const levelRows = levels.map(({ level, nodeCount, linkCount, path }) => [
    `level ${level}`,
    plural(nodeCount, 'node'),
    plural(linkCount, 'link'),
    colours.cyan(path.map(nameOf).join(' → ')),
  ]);
  const elementRows = nodes
    .filter(({ isOnPage }) => isOnPage)
    .map(({ slot, name, vector, degrees, attributes }) => [
      faint(`#${slot}`),
      colours.cyan(name),
      colours.green(vector),
      faint(`links: ${degrees.join(', ')}`),
      attributes ?? '',
    ]);
  return [
    ...section('Graph', 'a search goes down its levels', columns(levelRows)),
    ...section('Elements', 'with their links on each level, from 0', columns(elementRows, true)),
  ];
}
