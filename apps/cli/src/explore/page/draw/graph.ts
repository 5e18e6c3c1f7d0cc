// The levels of an HNSW graph, as sheets above one another.
import type { GraphLevel, GraphNode, GraphStructure } from '../../../anatomy/vector-set';
import { formatCount, plural } from '../../../common/text';
import { type Child, shortened, svg } from '../dom';
import { canvas, changed, type Easel, figure, label, Room } from './shapes';

const RADIUS = 5;
const MARGIN = 14;
const HEADING = 20;
const GAP = 6;
const LETTER_WIDTH = 6.6;
const LINE = 13;
const LONGEST_LABEL = 14;

interface Sheet {
  level: GraphLevel;
  members: GraphNode[];
  top: number;
  height: number;
  place(point: { x: number; y: number }): [number, number];
}

function sheetsOf({ levels, nodes }: GraphStructure, width: number): Sheet[] {
  let top = 0;
  return levels.map((level) => {
    const members = nodes.filter(({ degrees }) => degrees.length > level.level);
    const height = level.level === 0 ? 270 : members.length > 2 ? 104 : 58;
    const inner = top + HEADING + MARGIN / 2;
    const sheet: Sheet = {
      level,
      members,
      top,
      height,
      place: ({ x, y }) => [MARGIN + x * (width - 2 * MARGIN), inner + y * (height - HEADING - 1.5 * MARGIN)],
    };
    top += height + GAP;
    return sheet;
  });
}

function tipOf({ name, id, vector, attributes, degrees, score }: GraphNode, level: number): string {
  const lines = [
    name,
    `id ${id}, with ${plural(degrees[level], 'link')} on level ${level}`,
    vector,
    attributes,
  ];
  return [...lines, score === undefined ? '' : `score ${score.toPrecision(6)}`].filter(Boolean).join('\n');
}

/** Beside its node, on the first side that is free. It keeps off a bold link where it can. */
function nameBeside(node: GraphNode, sheet: Sheet, room: Room, width: number): Child {
  const [x, y] = sheet.place(node);
  const text = shortened(node.name, LONGEST_LABEL);
  // Other scripts' letters may be twice as wide.
  const size = text.replace(/[^\0-\u052f]/gu, '..').length * LETTER_WIDTH + 2;
  const [near, far] = [RADIUS + 2, RADIUS + 2 + LINE];
  const corners = [
    [x + near, y - LINE / 2],
    [x - near - size, y - LINE / 2],
    [x - size / 2, y - far],
    [x - size / 2, y + near],
  ];
  const hasBoldLink = sheet.level.links.some(
    ({ from, to, isNew, isTaken }) => (isNew || isTaken) && [from, to].includes(node.slot),
  );
  if (hasBoldLink) corners.push(...corners.splice(0, 2));
  const corner = corners.find(
    ([left, top]) =>
      left >= 0 &&
      left + size <= width &&
      top + LINE <= sheet.top + sheet.height &&
      room.claim(left, top, size, LINE),
  );
  return corner && label(corner[0] + size / 2, corner[1] + LINE / 2, text, 'mono.small.graph-name');
}

function drawSheet(sheet: Sheet, { query }: GraphStructure, { width }: Easel): Child {
  const { level, links, measured, path, nodeCount, linkCount } = sheet.level;
  const { members, top, place } = sheet;
  const places = new Map(members.map((node) => [node.slot, place(node)]));
  const heading = `Level ${level}: ${plural(nodeCount, 'node')}, ${plural(linkCount, 'link')}`;
  const room = new Room();
  room.claim(0, top, heading.length * LETTER_WIDTH + 8, HEADING);
  for (const [x, y] of [...places.values(), ...(query ? [place(query)] : [])])
    room.claim(x - RADIUS, y - RADIUS, 2 * RADIUS, 2 * RADIUS);
  const isFound = (node: GraphNode) => level === 0 && node.score !== undefined;
  const weight = (node: GraphNode) =>
    Number(isFound(node) || node.isChanged === true || path.includes(node.slot));
  const names = members
    .toSorted((a, b) => weight(b) - weight(a))
    .map((node) => nameBeside(node, sheet, room, width));
  const lines = links
    .toSorted((a, b) => Number(a.isTaken || a.isNew) - Number(b.isTaken || b.isNew))
    .map(({ from, to, isNew, isTaken }) =>
      svg(`path.link.${isTaken ? 'taken' : isNew ? 'graph-new' : 'graph-link'}`, {
        d: `M${places.get(from)}L${places.get(to)}`,
      }),
    );
  const dots = members.map((node) => {
    const [cx, cy] = place(node);
    const state = isFound(node) ? 'graph-found' : measured.includes(node.slot) ? 'graph-measured' : '';
    return svg(
      `g.shape.entry.${state}.${path.includes(node.slot) ? 'taken' : ''}.${changed(node)}`,
      { 'data-at': node.isOnPage && level === 0 ? node.slot : undefined, 'data-tip': tipOf(node, level) },
      svg('circle', { cx, cy, r: RADIUS }),
    );
  });
  return [
    label(8, top + HEADING / 2, heading, 'start.small.faint'),
    lines,
    dots,
    query && svg('path.graph-query', { d: `M${place(query)}m-4-4l8 8m0-8l-8 8` }),
    names,
  ];
}

/** The step from the node at which the search ends on one level to the same node below. */
function drawDescent(upper: Sheet, lower: Sheet | undefined): Child {
  const node = upper.members.find(({ slot }) => slot === upper.level.path.at(-1));
  return (
    node && lower && svg('path.link.taken.graph-descent', { d: `M${upper.place(node)}L${lower.place(node)}` })
  );
}

export function drawGraph(structure: GraphStructure, easel: Easel): Child {
  const { width } = easel;
  const sheets = sheetsOf(structure, width);
  const ground = sheets[sheets.length - 1];
  const { nodeCount } = ground.level;
  const share =
    ground.members.length < nodeCount &&
    `${formatCount(ground.members.length)} nodes, and the links among them`;
  const remark = structure.query
    ? '× is the query; filled nodes were measured'
    : share || 'vectors that are alike lie close together';
  return figure(
    'Graph',
    remark,
    canvas(
      width,
      ground.top + ground.height,
      sheets.map(({ top, height }) => svg('rect.graph-sheet', { x: 0, y: top, width, height, rx: 8 })),
      sheets.map((sheet, i) => drawDescent(sheet, sheets[i + 1])),
      sheets.map((sheet) => drawSheet(sheet, structure, easel)),
    ),
  );
}
