import { spacedHex } from '../../../anatomy/fields';
import { groupText, nodesText, streamNodeText } from '../../../anatomy/sentences';
import type { StreamNode, StreamStructure, TreeNode } from '../../../anatomy/stream';
import { type Child, html, svg } from '../dom';
import { bytesIn, drawFields } from './bytes';
import { arrow, box, canvas, changed, choosable, type Easel, figure, label } from './shapes';

const KEY_BYTES = 16;
const TOP = 30;
const LEFT = 2;
/** With less room, a leaf shows only its number. */
const ROOMY_WIDTH = 700;

type Target = TreeNode | number;

const leavesOf = (target: Target): number[] =>
  typeof target === 'number' ? [target] : target.edges.flatMap(({ to }) => leavesOf(to));

/** Each byte of a key has its own column, so that any path from the root spells out a master ID. */
function drawTree(root: TreeNode, { nodes, lookup }: StreamStructure, easel: Easel): Element {
  const isRoomy = easel.width >= ROOMY_WIDTH;
  const [row, leafWidth, leafHeight] = isRoomy ? [46, 236, 38] : [34, 26, 28];
  const column = Math.min(42, (easel.width - leafWidth - 2 * LEFT - 4) / KEY_BYTES);
  const cell = Math.min(26, column - 2);
  const columnX = (depth: number) => LEFT + depth * column;
  const leafX = columnX(KEY_BYTES) + 4;
  const yOf = (target: Target) => {
    const leaves = leavesOf(target);
    return TOP + row / 2 + ((leaves[0] + leaves[leaves.length - 1]) / 2 - nodes[0].index) * row;
  };
  // A search keeps its path while other nodes are opened.
  const goal = lookup ? lookup.node : nodes.find(({ block }) => block)?.index;
  const pathClass = (target: Target) =>
    leavesOf(target).includes(goal ?? -1) ? (lookup ? 'taken' : 'opened') : '';

  const ruler = ['milliseconds · 8 bytes', 'sequence · 8 bytes'].map((name, half) => {
    const [x, width] = [columnX(half * 8), 7 * column + cell];
    return [svg('path.rule', { d: `M${x} 27v-5h${width}v5` }), label(x + width / 2, 10, name, 'faint')];
  });

  const drawLeaf = (node: StreamNode) => {
    const [y, summary] = [yOf(node.index), streamNodeText(node)];
    const tip = `Node ${node.index}: a listpack from ${node.masterId}\n${summary}\nChoose it to see its bytes.`;
    const words = isRoomy
      ? [
          label(
            leafX + 10,
            y - 8,
            node.masterId,
            `start.mono.strong.${node.masterId.length > 28 ? 'tiny' : ''}`,
          ),
          label(leafX + 10, y + 9, summary, 'start.faint'),
        ]
      : label(leafX + leafWidth / 2, y, `${node.index}`, node.index > 99 ? 'tiny' : 'strong');
    return svg(
      `g.shape.leaf.${changed(node)}`,
      { ...choosable(node, easel), 'data-tip': tip },
      box(leafX, y - leafHeight / 2, leafWidth, leafHeight),
      words,
    );
  };

  const drawNode = (node: TreeNode): Child => {
    const { kind, depth, edges } = node;
    const [x, top, bottom] = [columnX(depth), yOf(edges[0].to), yOf(edges[edges.length - 1].to)];
    const width = (edges[0].hex.length / 2 - 1) * column + cell;
    const spelt = edges.map(({ hex }) => spacedHex(hex)).join(' | ');
    const about =
      kind === 'run'
        ? 'A run: bytes that every key below shares'
        : 'A branch: the keys below differ in this byte';
    const style = (byte: string) => `mono.${isRoomy ? '' : 'small'}.${byte === '00' ? 'faint' : 'strong'}`;
    const shape = svg(
      `g.shape.${kind}.${pathClass(node)}.${changed(node)}`,
      { 'data-tip': `${about}\n${spelt}\nfrom byte ${depth} of the key` },
      box(x, top - 13, width, bottom - top + 26),
      edges.map(({ hex, to }) =>
        bytesIn(hex).map((byte, i) => label(columnX(depth + i) + cell / 2, yOf(to), byte, style(byte))),
      ),
    );
    const below = edges.map(({ to }) =>
      typeof to === 'number'
        ? [arrow(x + width, leafX, yOf(to), pathClass(to)), drawLeaf(nodes[to - nodes[0].index])]
        : [arrow(x + width, columnX(to.depth), yOf(to), pathClass(to)), drawNode(to)],
    );
    return [shape, below];
  };

  return canvas(leafX + leafWidth + LEFT, TOP + nodes.length * row, ruler, drawNode(root));
}

export function drawStream(stream: StreamStructure, easel: Easel): Child {
  const { tree, nodes, nodeCount, lookup, groups } = stream;
  const searchClass = (group: string) => {
    const [id] = group.split(' ');
    if (lookup?.found && id === lookup.id) return 'found';
    return lookup?.scanned.includes(id) ? 'scanned' : '';
  };
  const drawBytes = (node: StreamNode) =>
    node.block &&
    figure(
      `Node ${node.index}`,
      `listpack, ${streamNodeText(node)}`,
      drawFields([...node.key, ...node.block.fields], searchClass),
    );
  const open = html(
    'button',
    { type: 'button', click: () => easel.turnTo(0, 'groups') },
    'Show consumers and pending entries',
  );
  return [
    tree &&
      figure(
        'Radix tree',
        `master IDs lead to ${nodesText(nodes, nodeCount, 'listpack')}`,
        drawTree(tree, stream, easel),
      ),
    nodes.map(drawBytes),
    groups.length > 0 &&
      figure(
        'Consumer groups',
        '',
        groups.map((group) => html('p', {}, html('code', {}, group.name), ` ${groupText(group)}`)),
        open,
      ),
  ];
}
