import type { ArrayElement, ArrayStructure, EmptySlots } from '../../../anatomy/array';
import { formatCount, plural } from '../../../common/text';
import { type Child, html, shortened } from '../dom';
import { changed, figure } from './shapes';

/** A longer run of empty slots is drawn as one. */
const MOST_EMPTY = 8;

function cell(
  classes: string,
  attributes: Record<string, string | number>,
  heading: string,
  text: string,
): Child {
  return html(`span.chip.array-slot.${classes}`, attributes, html('small', {}, heading), text);
}

function drawElement(element: ArrayElement): Child {
  const { at, index, value, hasBlock, form, isSought } = element;
  return cell(
    `${hasBlock ? 'entry' : 'used'}.${isSought ? 'found' : ''}.${changed(element)}`,
    { 'data-at': at, 'data-tip': `[${index}] = ${value}\n${form}` },
    index,
    `${hasBlock ? '→ ' : ''}${shortened(value, 18)}`,
  );
}

function drawEmpty({ count, index }: EmptySlots): Child {
  if (count > MOST_EMPTY) {
    const tip = `${plural(count, 'empty slot')}\nof 8 bytes each`;
    return cell('free', { 'data-tip': tip }, index ? `${index}…` : 'spare', `× ${formatCount(count)}`);
  }
  return Array.from({ length: count }, (_, i) =>
    index === undefined
      ? cell('free', { 'data-tip': 'A spare slot\nfor any index of this slice' }, 'spare', ' ')
      : cell('free', { 'data-tip': 'A hole\nits slot holds nothing' }, `${BigInt(index) + BigInt(i)}`, ' '),
  );
}

export function drawArray({ slices }: ArrayStructure): Child {
  return slices.map(({ title, remark, slots }) =>
    figure(
      title,
      remark,
      html(
        'div.array-slots',
        {},
        slots.map((slot) => ('at' in slot ? drawElement(slot) : drawEmpty(slot))),
      ),
    ),
  );
}
