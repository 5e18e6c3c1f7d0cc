import colours from 'picocolors';
import { spacedHex } from '../anatomy/fields';
import type { Field, Role } from '../anatomy/model';
import { columns } from './columns';

const HEX_LINE = /.{1,24}/g;

const PAINTS: Record<Role, (text: string) => string> = {
  header: colours.blue,
  name: colours.cyan,
  value: colours.green,
  number: colours.yellow,
  control: colours.magenta,
};

/** Leaves an empty cell empty, so that a line does not end in padding. */
export const faint = (text = '') => text && colours.dim(text);

function summaryRows({ offset, name, role, encoding, value, note }: Field): string[][] {
  return [[faint(`${offset}`), '', name, faint(encoding), PAINTS[role](value), faint(note)]];
}

function hexRows({ offset, name, role, value, note, spans }: Field): string[][] {
  const rows: string[][] = [];
  for (const { size, hex, meaning, isFraming } of spans) {
    const paint = isFraming ? faint : PAINTS[role];
    const lines: string[] = hex.match(HEX_LINE) ?? [];
    for (const [i, line] of lines.entries()) {
      const isClipped = i === lines.length - 1 && hex.length < size * 2;
      const bytes = paint(spacedHex(line)) + (isClipped ? '…' : '');
      rows.push([
        faint(`${offset + (i * lines[0].length) / 2}`),
        '',
        bytes,
        '',
        faint(i === 0 ? meaning : ''),
      ]);
    }
    offset += size;
  }
  rows[0][3] = `${name} ${PAINTS[role](value)}`;
  if (note) rows[0][4] = `${note}; ${rows[0][4]}`;
  return rows;
}

/** A line for each field, or with `showsHex` for each run of bytes. A group is named where it starts. */
export function fieldLines(fields: Field[], showsHex: boolean): string[] {
  const rows = fields.flatMap((field, i) => {
    const own = showsHex ? hexRows(field) : summaryRows(field);
    if (field.group !== fields[i - 1]?.group) own[0][1] = colours.bold(field.group);
    return own;
  });
  return columns(rows, true);
}
