import type { Program } from './server';

export interface Settings {
  peer: Program;
  /** A second peer, for the sections that have a column for it. */
  valkey?: Program;
  runs: number;
  /** Keeps only the rows whose names match. */
  only: RegExp;
}

export type Row = Record<string, string | number>;

/** A part of the benchmark, which gives the rows of one table. */
export type Section = (settings: Settings) => Promise<Row[]>;

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export function geometricMean(values: number[]): number {
  return values.reduce((product, value) => product * value, 1) ** (1 / values.length);
}

/** The median of each figure. */
export function medians<Figures extends object>(runs: Figures[]): Figures {
  const medianOf = (name: string) => median(runs.map((run) => run[name as keyof Figures] as number));
  return Object.fromEntries(Object.keys(runs[0]).map((name) => [name, medianOf(name)])) as Figures;
}

/** Measures the contenders in turn, `runs` times over, so that a change in the machine affects all alike. */
export async function inTurn<Contender, Result>(
  runs: number,
  contenders: Contender[],
  measure: (contender: Contender) => Promise<Result>,
): Promise<Result[][]> {
  const results = contenders.map((): Result[] => []);
  for (let run = 0; run < runs; run++) {
    for (const [i, contender] of contenders.entries()) results[i].push(await measure(contender));
  }
  return results;
}

export function times(ratio: number): string {
  return `${ratio.toFixed(2)}x`;
}

export function markdownTable(rows: Row[]): string {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const text = (cell: string | number = '') =>
    typeof cell === 'string'
      ? cell
      : Number(cell.toPrecision(3)).toLocaleString('en', { maximumFractionDigits: 3 });
  const lines = [
    columns,
    columns.map((_, i) => (i === 0 ? '---' : '---:')),
    ...rows.map((row) => columns.map((name) => text(row[name]))),
  ];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
