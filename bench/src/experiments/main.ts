// Measures the stream's structure, and prints the tables of docs/streams.md.

import { arch, availableParallelism } from 'node:os';
import type { StreamNodeDescription } from '@russet/containers';
import { byFieldNames, byLength, byNodeEntries, byValueSize, dumpTakenApart, type Row } from './layout';
import { LOOKUPS, timeLookups } from './lookups';

type Cell = string | number;

function printTable(title: string, columns: string[], rows: Cell[][]): void {
  const texts = [columns, ...rows].map((row) => row.map((cell) => cell.toLocaleString('en')));
  const widths = columns.map((_, i) => Math.max(3, ...texts.map((row) => row[i].length)));
  texts.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  const lines = texts.map((row) => `| ${row.map((text, i) => text.padEnd(widths[i])).join(' | ')} |`);
  console.log(`${title}\n\n${lines.join('\n')}\n`);
}

function printShapes(title: string, variable: string, rows: Row[]): void {
  printTable(
    title,
    [variable, 'Listpacks', 'Tree nodes', 'Bytes', 'Bytes an entry'],
    rows.map((row) => [row.variable, row.keys, row.nodes, row.bytes, (row.bytes / row.entries).toFixed(1)]),
  );
}

/** Each entry in brackets, after the master entry. */
function contentsOf({ elements, entries }: StreamNodeDescription): string {
  const valuesOf = (index: number) =>
    elements.filter(({ entry }) => entry === index).map(({ value }) => value);
  return [valuesOf(-1).join(' '), ...entries.map((_, i) => `[${valuesOf(i).join(' ')}]`)].join(' ');
}

const { bytes, type, nodes } = await dumpTakenApart();
printTable(
  `Ten entries, four to a listpack: DUMP gives ${bytes} bytes, of type ${type}`,
  ['Master ID', 'Bytes', 'Elements', 'Contents'],
  nodes.map((node) => [`${node.ms}-${node.seq}`, node.size, node.count, `\`${contentsOf(node)}\``]),
);

printShapes('Entries of `a 1 b 2 c x d y`', 'Entries', await byLength());
printShapes('10,000 such entries, with no byte limit', 'stream-node-max-entries', await byNodeEntries());
printShapes('1,000 entries of one field', 'Value bytes', await byValueSize());

const [shared, distinct] = await byFieldNames();
const ratio = (distinct.bytes / shared.bytes).toFixed(2);
printShapes(`10,000 entries: distinct names take ${ratio} times the memory`, 'Field names', [
  shared,
  distinct,
]);

const times: Cell[][] = [];
for (const length of [1000, 100_000, 1_000_000]) times.push([length, (await timeLookups(length)).toFixed(2)]);
const machine = `Node ${process.versions.node}, ${availableParallelism()} ${arch()} cores`;
printTable(
  `${LOOKUPS.toLocaleString('en')} pipelined look-ups by ID (${machine})`,
  ['Entries', 'µs a look-up'],
  times,
);
