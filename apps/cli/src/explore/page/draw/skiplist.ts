import type { SkiplistStructure } from '../../../anatomy/model';
import { plural } from '../../../common/text';
import { type Child, html, shortened, svg } from '../dom';
import { arrow, box, canvas, figure, label } from './shapes';

const PITCH = 68;
const WIDTH = 34;
const LEVEL = 56;
const CELL = 28;
const LEFT = 58;
const TOP = 14;
const HEAD_RANK = -1;

type Tower = SkiplistStructure['nodes'][number];

function findingOf({ search, nodes }: SkiplistStructure): Child {
  const goal = nodes.find(({ rank }) => rank === search?.at(-1)?.rank);
  if (!search || !goal) return undefined;
  const hops = search
    .slice(1)
    .map(({ rank }, i) => rank - search[i].rank)
    .filter((span) => span > 0);
  const sum = `The search follows ${plural(hops.length, 'link')} to ${goal.member}. Their spans, ${hops.join(' + ')}, add up to ${goal.rank + 1}, so its rank from 0 is ${goal.rank}.`;
  return html('p.finding', {}, sum);
}

export function drawSkiplist(skiplist: SkiplistStructure): Child {
  const { head, nodes, search = [] } = skiplist;
  const towers =
    nodes[0].rank === 0 ? [{ rank: HEAD_RANK, member: 'head', score: '', spans: head }, ...nodes] : nodes;
  const right = LEFT + towers.length * PITCH;
  const base = TOP + head.length * LEVEL;
  const xOf = (rank: number) => Math.min(right, LEFT + (rank - towers[0].rank) * PITCH);
  const yOf = (level: number) => base - (level + 0.5) * LEVEL;
  const visits = (rank: number, level: number) =>
    search.some((step) => step.rank === rank && step.level === level);

  const drawLevel = ({ rank, member, spans }: Tower, level: number) => {
    const [x, y, span] = [xOf(rank), yOf(level), spans[level]];
    const isTaken = visits(rank, level) && visits(rank + span, level);
    const tip = `${member}, level ${level}\n${span > 0 ? `its link advances ${plural(span, 'rank')}` : 'the last node of this level'}`;
    const descends = visits(rank, level) && visits(rank, level - 1);
    return [
      level > 0 &&
        svg(`path.link.${descends ? 'taken' : ''}`, {
          d: `M${x + WIDTH / 2} ${y + CELL / 2}v${LEVEL - CELL}`,
        }),
      span > 0 && arrow(x + WIDTH, xOf(rank + span), y, isTaken ? 'taken' : ''),
      svg(
        `g.shape.level.${visits(rank, level) ? 'taken' : ''}`,
        { 'data-id': `${member} ${level} ${span}`, 'data-tip': tip },
        box(x, y - CELL / 2, WIDTH, CELL),
        label(x + WIDTH / 2, y, span > 0 ? `${span}` : '∅', `mono.${span > 0 ? '' : 'faint'}`),
      ),
    ];
  };
  const drawTower = (tower: Tower) => {
    const { rank, member, score, spans } = tower;
    const x = xOf(rank) + WIDTH / 2;
    const tip =
      rank === HEAD_RANK ? 'The head, where every search starts' : `${member}\nscore ${score}, rank ${rank}`;
    const name = [
      label(x, base + 10, shortened(member, 8), 'mono.strong'),
      label(x, base + 28, shortened(score, 8), 'mono.small.faint'),
    ];
    return svg(
      'g.tower',
      {},
      spans.map((_, level) => drawLevel(tower, level)),
      svg('g', { 'data-tip': tip }, name),
    );
  };
  const levels = head.map((_, level) => label(0, yOf(level), `level ${level}`, 'start.faint'));
  const drawing = canvas(right, base + 42, levels, towers.map(drawTower));
  return [
    findingOf(skiplist),
    figure('Skiplist', 'each box is a link, with the ranks that it advances', drawing),
  ];
}
