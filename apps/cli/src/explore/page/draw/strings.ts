import { Slice } from '@russet/bytes';
import { binary } from '../../../anatomy/fields';
import type { Field } from '../../../anatomy/model';
import type { StringStructure } from '../../../anatomy/strings';
import { formatCount } from '../../../common/text';
import { type Child, html } from '../dom';
import { bytesIn, drawBlock } from './bytes';
import { changed, figure } from './shapes';

/** A larger block is left to its gauge, and its text is set to be read. */
const MAX_SLOTS = 128;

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
  const codes = Uint8Array.from(bytes, ({ code }) => code);
  const slots = Array.from({ length: capacity }, (_, i) => {
    if (i >= bytes.length) return html('span.chip.free', { 'data-tip': `Byte ${i}\nfree for an append` });
    const { code } = bytes[i];
    // A character stands in its first byte.
    const [first] = new Slice(codes, i, Math.min(i + 4, codes.length)).toString();
    const character = /[\p{C}\ufffd]/u.test(first) ? '·' : first;
    return html(
      `span.chip.used.${changed(bytes[i])}`,
      { 'data-tip': `Byte ${i}\nin use, holding ${code}` },
      character,
    );
  });
  return html('div.allocation', {}, slots);
}

function drawText(lines: Field[]): Child {
  const bytes = Uint8Array.from(bytesOf(lines), ({ code }) => code);
  const [first, last] = [lines[0].offset, lines[0].offset + bytes.length - 1].map(formatCount);
  const text = `${new Slice(bytes)}`.replace(/[^\P{Cc}\t\r\n]|\p{Bidi_Control}/gu, '·');
  return figure('Text', `bytes ${first}–${last}`, html('p.passage', {}, text));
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
      : capacity <= MAX_SLOTS
        ? figure('Allocation', sum, drawAllocation(block.fields, capacity))
        : block.size > 0 && drawText(block.fields),
    drawBlock(block),
  ];
}
