import type { Cell, CellsStructure, Slot } from '../../../anatomy/cells';
import { formatCount } from '../../../common/text';
import { type Child, html, shortened, svg } from '../dom';
import { box, CHARACTER_WIDTH, canvas, changed, type Easel, figure, label } from './shapes';

const SLOT_HEIGHT = 22;
/** Between cells, and around the drawing, where rings need room. */
const GAP = 4;
const BUCKET_GAP = 14;
const NUMBER_HEIGHT = 18;
/** From the top of the item to the first cell. */
const FAN_HEIGHT = { filter: 64, row: 34 };
const ROW_NAME_WIDTH = 42;
/** Cells stretch to fill their line, up to this much. */
const MOST_STRETCH = 2.2;

const VISITS = { passed: 'taken', found: 'found' };

type CellArray = CellsStructure['arrays'][number];

/** Beyond Latin letters, a character may take the room of two. */
const textWidth = (text: string) => text.replace(/[\u0300-\u{10ffff}]/gu, '..').length * CHARACTER_WIDTH;

/** Where cells go: a power of two of them on a line. A cell wider than a line wraps its slots. */
class Plan {
  readonly slotWidth: number;
  private readonly gap: number;
  private readonly slotsAcross: number;
  private readonly cellsAcross: number;
  private readonly cellHeight: number;

  constructor(
    { arrays, noun }: CellsStructure,
    private readonly left: number,
    width: number,
  ) {
    const cells = arrays.flatMap((array) => array.cells);
    const slots = cells[0].slots.length;
    const gap = noun === 'bucket' && slots > 1 ? BUCKET_GAP : GAP;
    const room = width - left - GAP + gap;
    const widest = (texts: string[]) => Math.max(...texts.map(textWidth));
    const least = Math.max(
      widest(cells.flatMap((cell) => cell.slots.map(({ text }) => text))) + (noun === 'bit' ? 2 : 10),
      widest(cells.map(({ number }) => `${number}`)) / slots,
      noun === 'bit' ? 0 : 3 * CHARACTER_WIDTH + 6,
    );
    this.gap = gap;
    this.slotsAcross = Math.max(1, Math.min(slots, Math.floor((room - gap) / least)));
    this.cellsAcross = 2 ** Math.floor(Math.log2(Math.max(1, room / (this.slotsAcross * least + gap))));
    const used = Math.min(this.cellsAcross, Math.max(...arrays.map((array) => array.cells.length)));
    this.slotWidth = Math.min(least * MOST_STRETCH, (room / used - gap) / this.slotsAcross);
    this.cellHeight = Math.ceil(slots / this.slotsAcross) * SLOT_HEIGHT;
  }

  get cellWidth(): number {
    return this.slotsAcross * this.slotWidth;
  }

  /** The top left corner of a slot, below the top of the first cell. */
  corner(cell: number, slot = 0): [x: number, y: number] {
    const { cellsAcross, slotsAcross } = this;
    return [
      this.left + (cell % cellsAcross) * (this.cellWidth + this.gap) + (slot % slotsAcross) * this.slotWidth,
      Math.floor(cell / cellsAcross) * (this.cellHeight + NUMBER_HEIGHT) +
        Math.floor(slot / slotsAcross) * SLOT_HEIGHT,
    ];
  }

  bottom(cell: number): number {
    return this.corner(cell)[1] + this.cellHeight;
  }
}

function drawArray({ name, cells }: CellArray, structure: CellsStructure, plan: Plan, width: number): Child {
  const { noun, matrix, search } = structure;
  const { slotWidth, cellWidth } = plan;
  const targets = (search?.probes ?? []).flatMap(({ at, slot }) => {
    const index = at - cells[0].at;
    if (cells[index] === undefined) return [];
    const [x, y] = plan.corner(index, slot);
    return { x: x + (slot === undefined ? cellWidth : slotWidth) / 2, y };
  });
  const top = targets.length === 0 ? GAP : FAN_HEIGHT[matrix ? 'row' : 'filter'];

  const drawSlot = (cell: Cell, index: number, slot: Slot, i: number) => {
    const [x, y] = plan.corner(index, i);
    const colour = slot.isFree ? 'cells-free' : noun === 'bit' ? 'used' : 'entry';
    const tip = `${name}, ${noun} ${formatCount(cell.number + (noun === 'bit' ? i : 0))}\n${slot.meaning}`;
    return svg(
      `g.shape.${colour}.${slot.visit ? VISITS[slot.visit] : ''}.${changed(slot)}`,
      { 'data-tip': tip, 'data-at': cell.at },
      svg('rect', { x: x + 0.5, y: top + y, width: slotWidth - 1, height: SLOT_HEIGHT - 1, rx: 3 }),
      label(
        x + slotWidth / 2,
        top + y + SLOT_HEIGHT / 2,
        slot.text,
        `mono.small.${slot.isFree ? 'faint' : ''}`,
      ),
    );
  };
  // Ringed slots come last, so that their neighbours do not cover the rings.
  const slots = cells
    .flatMap((cell, index) => cell.slots.map((slot, i) => ({ slot, shape: drawSlot(cell, index, slot, i) })))
    .sort((a, b) => Number(isRinged(a.slot)) - Number(isRinged(b.slot)));
  const numbers = cells.map(({ number }, index) => {
    const x = plan.corner(index)[0] + (noun === 'bit' ? 2 : cellWidth / 2);
    return label(x, top + plan.bottom(index) + 7, `${number}`, `faint.tiny.${noun === 'bit' ? 'start' : ''}`);
  });
  return canvas(
    width,
    top + plan.bottom(cells.length - 1) + NUMBER_HEIGHT,
    matrix && label(0, top + SLOT_HEIGHT / 2, name.replace('Row', 'row'), 'start.faint.small'),
    numbers,
    slots.map(({ shape }) => shape),
    search && targets.length > 0 && drawFan(search.item, targets, top, width),
  );
}

const isRinged = ({ visit, isChanged }: Slot) => visit !== undefined || isChanged === true;

/** The item, with a line to each place that its hashes choose. */
function drawFan(item: string, targets: { x: number; y: number }[], top: number, width: number): Child {
  const text = shortened(item, 18);
  const size = textWidth(text) + 16;
  const mean = targets.reduce((sum, { x }) => sum + x, 0) / targets.length;
  const from = Math.max(size / 2 + GAP, Math.min(mean, width - size / 2 - GAP));
  const foot = SLOT_HEIGHT + 1;
  const bend = (foot + top) / 2;
  return [
    targets.map(({ x, y }) =>
      svg('path.link.taken.cells-probe', {
        d: `M${from} ${foot}C${from} ${bend} ${x} ${bend} ${x} ${top}v${y}`,
      }),
    ),
    svg(
      'g.shape.branch',
      {},
      box(from - size / 2, 1, size, SLOT_HEIGHT),
      label(from, 1 + SLOT_HEIGHT / 2, text, 'mono'),
    ),
  ];
}

/** For when some lie on other pages, to which they lead. */
function drawProbes({ search, arrays }: CellsStructure, { turnTo }: Easel): Child {
  const isShown = (at: number) => arrays.some(({ cells }) => cells.some((cell) => cell.at === at));
  if (search === undefined || search.probes.every(({ at }) => isShown(at))) return undefined;
  const { probes, probeCount } = search;
  const chips = probes.map(({ at, place, holds, isHit }, i) =>
    html(
      `button.chip.${isHit ? 'used' : 'free'}.${isShown(at) ? 'opened' : ''}`,
      { type: 'button', 'data-handle': `probe ${i}`, click: () => turnTo(at) },
      `${place}: ${shortened(holds, 24)}`,
    ),
  );
  const some = probes.length < probeCount ? `${probes.length} of ${formatCount(probeCount)}; ` : '';
  return figure('Probes', `${some}choose one to go there`, html('div.cells-chips', {}, chips));
}

export function drawCells(structure: CellsStructure, easel: Easel): Child {
  const { matrix, arrays } = structure;
  const left = matrix ? Math.max(ROW_NAME_WIDTH, ...arrays.map(({ name }) => textWidth(name))) : GAP;
  const plan = new Plan(structure, left, easel.width);
  const drawn = arrays.map((array) => drawArray(array, structure, plan, easel.width));
  return [
    drawProbes(structure, easel),
    matrix
      ? figure(matrix.title, matrix.remark, drawn)
      : arrays.map(({ name, remark }, i) => figure(name, remark, drawn[i])),
  ];
}
