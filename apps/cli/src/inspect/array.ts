import colours from 'picocolors';
import type { ArrayStructure } from '../anatomy/array';
import { plural } from '../common/text';
import { faint } from './blocks';
import { columns } from './columns';
import { section } from './sections';

export function arraySections({ slices }: ArrayStructure): string[] {
  return slices.flatMap(({ title, remark, slots }) => {
    const rows = slots.map((slot) => {
      if ('at' in slot) return [colours.cyan(`[${slot.index}]`), colours.green(slot.value), faint(slot.form)];
      const { index, count } = slot;
      return [faint(index && `[${index}]`), faint(plural(count, index ? 'hole' : 'spare slot'))];
    });
    return section(title, remark, columns(rows, true));
  });
}
