import { binary } from '../../../anatomy/fields';
import type { Field, SketchStructure, StringStructure } from '../../../anatomy/model';
import { formatCount, plural } from '../../../common/text';
import { type Child, svg } from '../dom';
import { bytesIn, drawBlock } from './bytes';
import { box, canvas, figure, label } from './shapes';

const WIDTH = 920;
const SLOT = 28;
const SLOTS_PER_ROW = 32;
/** A larger block is left to its gauge. */
const MAX_SLOTS = 512;

function drawAllocation(lines: Field[], capacity: number): Element {
  const codes = lines.flatMap(({ spans }) => bytesIn(spans[0].hex)).map((byte) => Number.parseInt(byte, 16));
  const slots = Array.from({ length: capacity }, (_, i) => {
    const [x, y] = [2 + (i % SLOTS_PER_ROW) * SLOT, 2 + Math.floor(i / SLOTS_PER_ROW) * (SLOT + 8)];
    const shape = box(x, y, SLOT - 4, SLOT + 2);
    if (i >= codes.length) return svg('g.shape.free', { 'data-tip': `Byte ${i}\nfree for an append` }, shape);
    const character = codes[i] >= 32 && codes[i] < 127 ? String.fromCharCode(codes[i]) : '·';
    const attributes = {
      'data-id': `${i} ${codes[i]}`,
      'data-tip': `Byte ${i}\nin use, holding ${codes[i]}`,
    };
    return svg(
      'g.shape.used',
      attributes,
      shape,
      label(x + SLOT / 2 - 2, y + SLOT / 2 + 1, character, 'mono.strong'),
    );
  });
  return canvas(WIDTH, Math.ceil(capacity / SLOTS_PER_ROW) * (SLOT + 8), slots);
}

const BIT = 24;
const BYTE_GAP = 12;

function drawBits(lines: Field[]): Element {
  const rows = lines.map(({ offset, spans }, row) => {
    const y = 4 + row * (BIT + 6);
    const bits = bytesIn(spans[0].hex).flatMap((byte) => [...binary(Number.parseInt(byte, 16), 8)]);
    const cells = bits.map((bit, i) => {
      const [x, position] = [64 + i * (BIT + 1) + (i >> 3) * BYTE_GAP, offset * 8 + i];
      const tip = `Bit ${position} is ${bit}\nbyte ${position >> 3}, mask ${binary(128 >> (i & 7), 8)}`;
      const attributes = { 'data-tip': tip, 'data-id': bit === '1' && `bit ${position}` };
      return svg(
        `g.shape.bit.${bit === '1' ? 'set' : ''}`,
        attributes,
        box(x, y, BIT - 2, BIT),
        label(x + BIT / 2 - 1, y + BIT / 2, bit, 'mono'),
      );
    });
    return [label(54, y + BIT / 2, `${offset * 8}`, 'end.mono.faint'), cells];
  });
  return canvas(WIDTH, 6 + lines.length * (BIT + 6), rows);
}

export function drawString({ block, isBinary, capacity = block.size }: StringStructure): Child {
  if (isBinary)
    return [
      figure('Bits', 'bit 0 is the highest bit of the first byte', drawBits(block.fields)),
      drawBlock(block),
    ];
  const sum = `length ${block.size} + free ${capacity - block.size} = capacity ${capacity}`;
  return [
    capacity <= MAX_SLOTS && figure('Allocation', sum, drawAllocation(block.fields, capacity)),
    drawBlock(block),
  ];
}

const GRID_COLUMNS = 256;
const REGISTER = 3.6;
/** Up to this many registers are drawn one by one, each with its tip. */
const FEW_REGISTERS = 200;

function drawRegisters({ registers, histogram }: SketchStructure): Element {
  const xOf = (index: number) => 8 + (index % GRID_COLUMNS) * REGISTER;
  const yOf = (index: number) => 8 + Math.floor(index / GRID_COLUMNS) * REGISTER;
  const set = [...registers.keys()].filter((index) => registers[index] > 0);
  const dot = (index: number) => {
    const rank = registers[index];
    const tip = `Register ${index} holds ${rank}\nits luckiest hash had ${plural(rank - 1, 'trailing zero')}`;
    const [x, y] = [xOf(index) + REGISTER / 2, yOf(index) + REGISTER / 2];
    return svg(
      'g.shape.register',
      { 'data-id': `${index} ${rank}`, 'data-tip': tip },
      box(x - 8, y - 8, 16, 16),
      label(x, y, `${rank}`, 'mono.small'),
    );
  };
  const layer = (rank: number) => {
    const squares = set
      .filter((index) => registers[index] === rank)
      .map((index) => `M${xOf(index)} ${yOf(index)}h3v3h-3z`);
    return svg('path.heat', { d: squares.join(''), opacity: Math.min(1, 0.1 + rank / 7) });
  };
  const [width, height] = [GRID_COLUMNS * REGISTER, (registers.length / GRID_COLUMNS) * REGISTER];
  const marks =
    set.length <= FEW_REGISTERS ? set.map(dot) : histogram.map((_, rank) => rank > 0 && layer(rank));
  return canvas(width + 16, height + 16, box(6, 6, width + 4, height + 4, 'track'), marks);
}

function drawHistogram(histogram: number[]): Element {
  const most = Math.max(1, ...histogram.slice(1));
  const bars = histogram.slice(1).map((count, i) => {
    const [x, height] = [4 + i * 46, Math.ceil((count / most) * 54)];
    return [
      box(x, 72 - height, 40, height, 'amount'),
      label(x + 20, 63 - height, formatCount(count), 'faint'),
      label(x + 20, 84, `${i + 1}`, 'mono'),
    ];
  });
  return canvas(histogram.length * 46, 94, bars);
}

export function drawSketch(sketch: SketchStructure): Child {
  const { registers, histogram, block } = sketch;
  const isBusy = registers.length - histogram[0] > FEW_REGISTERS;
  return [
    figure(
      'Registers',
      `${formatCount(registers.length)}, in rows of ${GRID_COLUMNS}`,
      drawRegisters(sketch),
    ),
    isBusy && figure('Ranks', 'how many registers hold each', drawHistogram(histogram)),
    drawBlock(block),
  ];
}
