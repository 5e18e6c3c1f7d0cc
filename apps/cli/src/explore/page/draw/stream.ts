import { spacedHex } from '../../../anatomy/fields';
import type { StreamNode, StreamStructure, TreeNode } from '../../../anatomy/model';
import { groupText, lookupText, nodesText, streamNodeText } from '../../../anatomy/sentences';
import { type Child, html, svg } from '../dom';
import { bytesIn, drawFields } from './bytes';
import { arrow, box, type Choice, canvas, choosable, figure, label } from './shapes';

// Each byte of a key has its own column, so that any path from the root spells out a master ID.
const COLUMN = 42;
const CELL = 26;
const ROW = 52;
const LEFT = 8;
const TOP = 34;
const LEAF_X = LEFT + 16 * COLUMN + 10;
const LEAF_WIDTH = 250;

type Target = TreeNode | number;

const columnX = (depth: number) => LEFT + depth * COLUMN;
const leavesOf = (target: Target): number[] =>
  typeof target === 'number' ? [target] : target.edges.flatMap(({ to }) => leavesOf(to));

function drawRuler(): Child {
  return ['milliseconds · 8 bytes', 'sequence · 8 bytes'].map((name, half) => {
    const [x, width] = [columnX(half * 8), 7 * COLUMN + CELL];
    return [svg('path.rule', { d: `M${x} 27v-5h${width}v5` }), label(x + width / 2, 10, name, 'faint')];
  });
}

function drawTree(root: TreeNode, nodes: StreamNode[], choice: Choice): Element {
  const yOf = (target: Target) => {
    const leaves = leavesOf(target);
    return TOP + ROW / 2 + ((leaves[0] + leaves[leaves.length - 1]) / 2 - nodes[0].index) * ROW;
  };
  const pathClass = (target: Target) => (leavesOf(target).includes(choice.index ?? -1) ? 'taken' : '');

  const drawLeaf = (node: StreamNode) => {
    const [y, summary] = [yOf(node.index), streamNodeText(node)];
    const tip = `Node ${node.index}: a listpack\n${summary}\nChoose it to see its bytes.`;
    return svg(
      'g.shape.leaf',
      { ...choosable(node, choice), 'data-id': `${node.masterId} ${summary}`, 'data-tip': tip },
      box(LEAF_X, y - 21, LEAF_WIDTH, 42),
      label(
        LEAF_X + 12,
        y - 8,
        node.masterId,
        `start.mono.strong.${node.masterId.length > 28 ? 'tiny' : ''}`,
      ),
      label(LEAF_X + 12, y + 10, summary, 'start.faint'),
    );
  };

  const drawNode = (node: TreeNode, prefix: string): Child => {
    const { kind, depth, edges } = node;
    const [x, top, bottom] = [columnX(depth), yOf(edges[0].to), yOf(edges[edges.length - 1].to)];
    const width = (edges[0].hex.length / 2 - 1) * COLUMN + CELL;
    const spelt = edges.map(({ hex }) => spacedHex(hex)).join(' | ');
    const about =
      kind === 'run'
        ? 'A run: bytes that every key below shares'
        : 'A branch: the keys below differ in this byte';
    const shape = svg(
      `g.shape.${kind}.${pathClass(node)}`,
      { 'data-id': `${prefix} ${spelt}`, 'data-tip': `${about}\n${spelt}\nfrom byte ${depth} of the key` },
      box(x, top - CELL / 2, width, bottom - top + CELL),
      edges.map(({ hex, to }) =>
        bytesIn(hex).map((byte, i) =>
          label(columnX(depth + i) + CELL / 2, yOf(to), byte, `mono.${byte === '00' ? 'faint' : 'strong'}`),
        ),
      ),
    );
    const below = edges.map(({ hex, to }) =>
      typeof to === 'number'
        ? [arrow(x + width, LEAF_X, yOf(to), pathClass(to)), drawLeaf(nodes[to - nodes[0].index])]
        : [arrow(x + width, columnX(to.depth), yOf(to), pathClass(to)), drawNode(to, prefix + hex)],
    );
    return [shape, below];
  };

  return canvas(LEAF_X + LEAF_WIDTH + LEFT, TOP + nodes.length * ROW, drawRuler(), drawNode(root, ''));
}

export function drawStream(
  { tree, nodes, nodeCount, lookup, groups }: StreamStructure,
  choice: Choice,
): Child {
  const node = nodes.find(({ index }) => index === choice.index);
  const searchClass = (group: string) => {
    const [id] = group.split(' ');
    if (lookup?.found && id === lookup.id) return 'found';
    return lookup?.scanned.includes(id) ? 'scanned' : '';
  };
  return [
    lookup && html('p.finding', {}, lookupText(lookup)),
    tree &&
      figure(
        'Radix tree',
        `master IDs lead to ${nodesText(nodes, nodeCount, 'listpack')}`,
        drawTree(tree, nodes, choice),
      ),
    node?.block &&
      figure(
        `Node ${node.index}`,
        `listpack, ${streamNodeText(node)}`,
        drawFields([...node.key, ...node.block.fields], searchClass),
      ),
    groups.length > 0 &&
      figure(
        'Consumer groups',
        '',
        groups.map((group) => html('p', {}, html('code', {}, group.name), ` ${groupText(group)}`)),
      ),
  ];
}
