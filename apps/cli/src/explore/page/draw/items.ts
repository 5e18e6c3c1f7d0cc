import type { ItemsStructure } from '../../../anatomy/items';
import { formatCount } from '../../../common/text';
import type { Child } from '../dom';
import { figure, grid } from './shapes';

export function drawItems({ remark, first, items }: ItemsStructure): Child {
  const rows = items.map(({ name, value = '', note = '', isChanged }, i) => ({
    at: first + i,
    isChanged,
    cells: [`#${formatCount(first + i)}`, name, value, note],
  }));
  return figure('Contents', remark, grid([], rows));
}
