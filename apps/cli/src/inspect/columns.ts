import { stripVTControlCharacters } from 'node:util';

/** A longer cell pushes its own row along instead of widening all the others. */
const WIDEST_COLUMN = 36;

const widthOf = (cell: string) => [...stripVTControlCharacters(cell)].length;

/** Indented lines with aligned cells. The first column is aligned right if `isNumbered`; an empty one is left out. */
export function columns(rows: string[][], isNumbered = false): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [i, cell] of row.entries())
      widths[i] = Math.max(widths[i] ?? 0, Math.min(widthOf(cell), WIDEST_COLUMN));
  }
  const pad = (cell: string, i: number) => {
    const padding = ' '.repeat(Math.max(0, widths[i] - widthOf(cell)));
    return i === 0 && isNumbered ? padding + cell : cell + padding;
  };
  return rows.map((row) => `  ${row.map(pad).filter(Boolean).join('  ')}`.trimEnd());
}
