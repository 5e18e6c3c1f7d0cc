import type { SketchStructure } from '../../../anatomy/sketch';
import { formatCount, plural } from '../../../common/text';
import { type Child, svg } from '../dom';
import { drawBlock } from './bytes';
import { box, canvas, changed, type Easel, figure, label, Room } from './shapes';

const MARGIN = 10;
const DOT = 16;
const COLUMNS = 256;
/** Up to this many registers are drawn one by one, each with its tip. */
const FEW_REGISTERS = 60;

function drawRegisters(sketch: SketchStructure, isBusy: boolean, width: number): Element {
  const { registers, histogram, changed: news = [] } = sketch;
  const side = Math.min(4, (width - 2 * MARGIN) / COLUMNS);
  const xOf = (index: number) => MARGIN + (index % COLUMNS) * side;
  const yOf = (index: number) => MARGIN + Math.floor(index / COLUMNS) * side;
  const set = [...registers.keys()].filter((index) => registers[index] > 0);
  const room = new Room();
  const dot = (index: number) => {
    const rank = registers[index];
    const tip = `Register ${index} holds ${rank}\nits luckiest hash had ${plural(rank - 1, 'trailing zero')}`;
    const [x, y] = [xOf(index) + (side - DOT) / 2, yOf(index) + (side - DOT) / 2];
    if (rank === 0 || !room.claim(x, y, DOT, DOT)) return undefined;
    return svg(
      `g.shape.register.${changed({ isChanged: news.includes(index) })}`,
      { 'data-tip': tip },
      box(x, y, DOT, DOT),
      label(x + DOT / 2, y + DOT / 2, `${rank}`, 'mono.small'),
    );
  };
  const square = (side * 0.85).toFixed(1);
  const layer = (rank: number) => {
    const squares = set
      .filter((index) => registers[index] === rank)
      .map((index) => `M${xOf(index).toFixed(1)} ${yOf(index).toFixed(1)}h${square}v${square}h-${square}z`);
    return svg('path.heat', { d: squares.join(''), opacity: isBusy ? Math.min(1, 0.1 + rank / 7) : 1 });
  };
  const singled = new Set([...(news.length <= FEW_REGISTERS ? news : []), ...(isBusy ? [] : set)]);
  const [across, down] = [COLUMNS * side, (registers.length / COLUMNS) * side];
  return canvas(
    across + 2 * MARGIN,
    down + 2 * MARGIN,
    svg(
      `g.shape.registers.${changed({ isChanged: news.length > FEW_REGISTERS })}`,
      { 'data-tip': `${plural(set.length, 'register')} set\nthe stronger the colour, the higher the rank` },
      box(MARGIN - 2, MARGIN - 2, across + 4, down + 4),
    ),
    histogram.map((count, rank) => rank > 0 && count > 0 && layer(rank)),
    [...singled].map(dot),
  );
}

function drawHistogram(histogram: number[], width: number): Element {
  const most = Math.max(1, ...histogram.slice(1));
  const pitch = Math.min(46, width / (histogram.length - 1));
  const bars = histogram.slice(1).map((count, i) => {
    const [x, height] = [(i + 0.5) * pitch, Math.ceil((count / most) * 54)];
    return svg(
      'g',
      { 'data-tip': `Rank ${i + 1}\nis in ${plural(count, 'register')}` },
      box(x - pitch * 0.43, 72 - height, pitch * 0.86, height, 'amount'),
      pitch >= 36 && label(x, 63 - height, formatCount(count), 'faint'),
      (pitch >= 15 || i % 5 === 4) && label(x, 84, `${i + 1}`, 'mono.small'),
    );
  });
  return canvas((histogram.length - 1) * pitch, 94, bars);
}

export function drawSketch(sketch: SketchStructure, { width }: Easel): Child {
  const { registers, histogram, block } = sketch;
  const isBusy = registers.length - histogram[0] > FEW_REGISTERS;
  return [
    figure(
      'Registers',
      `${formatCount(registers.length)}, in rows of ${COLUMNS}`,
      drawRegisters(sketch, isBusy, width),
    ),
    isBusy && figure('Ranks', 'how many registers hold each', drawHistogram(histogram, width)),
    drawBlock(block),
  ];
}
