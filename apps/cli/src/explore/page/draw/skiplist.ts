import { HEAD_RANK, type SkiplistStructure, type Tower } from '../../../anatomy/skiplist';
import { formatCount, plural } from '../../../common/text';
import { type Child, shortened, svg } from '../dom';
import { arrow, box, CHARACTER_WIDTH, canvas, changed, type Easel, figure, label } from './shapes';

const LEAST_PITCH = 42;
const MOST_PITCH = 110;
const WIDTH = 32;
const LEVEL = 42;
const CELL = 26;
const LEFT = 30;
const NAMES = 46;

type Search = NonNullable<SkiplistStructure['search']>;

const spanText = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

/** As tall as its tallest tower. A link to a tower of a later row runs to the edge. */
function drawRow(towers: Tower[], search: Search, pitch: number, width: number): Element {
  const levels = Math.max(...towers.map(({ links }) => links.length));
  const base = levels * LEVEL;
  const [first, last] = [towers[0].rank, towers[towers.length - 1].rank];
  const xOf = (rank: number) => (rank > last ? width - 2 : LEFT + (rank - first + 0.5) * pitch - WIDTH / 2);
  const yOf = (level: number) => base - (level + 0.5) * LEVEL;
  const visits = (rank: number, level: number) =>
    search.some((step) => step.rank === rank && step.level === level);
  const taken = (isTaken: boolean) => (isTaken ? 'taken' : '');

  const drawLevel = ({ rank, member, links }: Tower, level: number) => {
    const [x, y, { span }] = [xOf(rank), yOf(level), links[level]];
    const target = towers[rank + span - first];
    const reach = `its link advances ${plural(span, 'rank')}${target ? `, to ${target.member}` : ''}`;
    const tip = `${member}, level ${level}\n${span > 0 ? reach : 'the last node of this level'}`;
    const descent = { d: `M${x + WIDTH / 2} ${y + CELL / 2}v${LEVEL - CELL}` };
    return [
      level > 0 && svg(`path.link.${taken(visits(rank, level) && visits(rank, level - 1))}`, descent),
      span > 0 &&
        arrow(x + WIDTH, xOf(rank + span), y, taken(visits(rank, level) && visits(rank + span, level))),
      svg(
        `g.shape.level.${taken(visits(rank, level))}.${changed(links[level])}`,
        { 'data-tip': tip },
        box(x, y - CELL / 2, WIDTH, CELL),
        label(
          x + WIDTH / 2,
          y,
          span > 0 ? spanText.format(span) : '∅',
          `mono.${span > 999 ? 'tiny' : span > 0 ? '' : 'faint'}`,
        ),
      ),
    ];
  };
  const drawTower = (tower: Tower) => {
    const { rank, member, score, links } = tower;
    const [x, room] = [xOf(rank) + WIDTH / 2, Math.floor((pitch - 4) / CHARACTER_WIDTH)];
    const isHead = rank === HEAD_RANK;
    const tip = isHead
      ? 'The head, where every search starts'
      : `${member}\nscore ${score}, rank ${formatCount(rank)}`;
    return svg(
      'g.tower',
      {},
      links.map((_, level) => drawLevel(tower, level)),
      svg(
        `g.shape.plate.${changed(tower)}`,
        { 'data-tip': tip, 'data-at': !isHead && rank },
        box(x - pitch / 2 + 1, base - 3, pitch - 2, 38),
        label(x, base + 8, shortened(member, room), 'mono.strong'),
        label(x, base + 24, shortened(score, room), 'mono.small.faint'),
      ),
    );
  };
  const drawEntrance = (level: number) => {
    const { rank } = towers.find(({ links }) => links.length > level) as Tower;
    const isTaken = visits(rank, level) && search.some((step) => step.level === level && step.rank < rank);
    return [
      label(0, yOf(level), `L${level}`, 'start.faint'),
      rank !== HEAD_RANK && arrow(LEFT - 6, xOf(rank), yOf(level), taken(isTaken)),
    ];
  };
  return canvas(
    width,
    base + NAMES,
    Array.from({ length: levels }, (_, level) => drawEntrance(level)),
    towers.map(drawTower),
  );
}

export function drawSkiplist({ head, nodes, search = [] }: SkiplistStructure, { width }: Easel): Child {
  const towers =
    nodes[0].rank === 0 ? [{ rank: HEAD_RANK, member: 'head', score: '', links: head }, ...nodes] : nodes;
  const longest = Math.max(...nodes.map(({ member, score }) => Math.max([...member].length, score.length)));
  const wanted = Math.max(LEAST_PITCH, Math.min(MOST_PITCH, longest * CHARACTER_WIDTH + 6));
  const rowCount = Math.ceil(towers.length / Math.max(1, Math.floor((width - LEFT - 8) / wanted)));
  const perRow = Math.ceil(towers.length / rowCount);
  const pitch = Math.min(MOST_PITCH, (width - LEFT - 8) / perRow);
  const rows = Array.from({ length: rowCount }, (_, row) => towers.slice(row * perRow, (row + 1) * perRow));
  const remark = 'each box is a link, with its span';
  return figure(
    'Skiplist',
    remark,
    rows.map((row) => drawRow(row, search, pitch, width)),
  );
}
