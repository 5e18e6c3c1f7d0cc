import colours from 'picocolors';
import type { JsonRow, JsonStructure } from '../anatomy/json';
import { faint } from './blocks';
import { columns } from './columns';
import { section } from './sections';

function cellsOf({ at, guides, name, type, value, packedAs, mark }: JsonRow): string[] {
  const lines = guides.map((goesOn, i) =>
    i < guides.length - 1 ? (goesOn ? '│ ' : '  ') : goesOn ? '├ ' : '└ ',
  );
  const text = type === 'object' || type === 'array' ? value : colours.green(value);
  return [
    faint(at === undefined ? '' : `#${at}`),
    `${faint(lines.join(''))}${colours.cyan(name)} ${text}`,
    `${faint(packedAs && `packed as ${packedAs} `)}${mark === 'found' ? colours.yellow('← match') : ''}`,
  ];
}

/** Without Russet's own layout, since the value may be another server's. */
export function jsonSections({ rows }: JsonStructure): string[] {
  return section('Tree', 'each value under its container', columns(rows.map(cellsOf), true));
}
