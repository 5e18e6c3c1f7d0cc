import { binary } from '../../../anatomy/fields';
import type { Field } from '../../../anatomy/model';
import type { StringStructure } from '../../../anatomy/strings';
import { formatCount } from '../../../common/text';
import { type Child, html } from '../dom';
import { bytesIn, drawBlock } from './bytes';
import { changed, figure } from './shapes';

/** A larger block is left to its gauge. */
const MAX_SLOTS = 512;

function bytesOf(lines: Field[]) {
  return lines.flatMap(({ offset, spans: [span] }) =>
    bytesIn(span.hex).map((hex, i) => ({
      offset: offset + i,
      code: Number.parseInt(hex, 16),
      isChanged: span.changed?.includes(i),
    })),
  );
}

function drawAllocation(lines: Field[], capacity: number): Child {
  const bytes = bytesOf(lines);
  const slots = Array.from({ length: capacity }, (_, i) => {
    if (i >= bytes.length) return html('span.chip.free', { 'data-tip': `Byte ${i}\nfree for an append` });
    const { code } = bytes[i];
    const character = code >= 32 && code < 127 ? String.fromCharCode(code) : '·';
    return html(
      `span.chip.used.${changed(bytes[i])}`,
      { 'data-tip': `Byte ${i}\nin use, holding ${code}` },
      character,
    );
  });
  return html('div.allocation', {}, slots);
}

function drawBits(lines: Field[], flipped: number[]): Child {
  const octets = bytesOf(lines).map(({ offset, code }) => {
    const cells = [...binary(code, 8)].map((bit, i) => {
      const position = offset * 8 + i;
      const tip = `Bit ${position} is ${bit}\nbyte ${offset}, mask ${binary(128 >> i, 8)}`;
      const ring = changed({ isChanged: flipped.includes(position) });
      return html(`span.chip.bit.${bit === '1' ? 'set' : ''}.${ring}`, { 'data-tip': tip }, bit);
    });
    return html('div.octet', {}, html('small', {}, formatCount(offset * 8)), cells);
  });
  return html('div.octets', {}, octets);
}

export function drawString({ block, isBinary, flipped = [], capacity = block.size }: StringStructure): Child {
  const sum = `length ${block.size} + free ${capacity - block.size} = capacity ${capacity}`;
  return [
    isBinary
      ? figure('Bits', 'bit 0 is the highest bit of the first byte', drawBits(block.fields, flipped))
      : capacity <= MAX_SLOTS && figure('Allocation', sum, drawAllocation(block.fields, capacity)),
    drawBlock(block),
  ];
}
