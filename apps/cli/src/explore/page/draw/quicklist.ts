import type { ListNode, QuicklistStructure } from '../../../anatomy/model';
import { listNodeText, nodesText } from '../../../anatomy/sentences';
import { formatCount, plural } from '../../../common/text';
import { type Child, shortened, svg } from '../dom';
import { drawBlock } from './bytes';
import { arrow, box, type Choice, canvas, choosable, figure, label } from './shapes';

const WIDTH = 122;
const PITCH = WIDTH + 30;
const HEIGHT = 164;
const TOP = 22;
const LEFT = 6;
const PREVIEW_ROWS = 4;

function previewOf({ block, count }: ListNode): string[] {
  const values = block?.fields.filter(({ role }) => role === 'value').map(({ value }) => value) ?? [];
  if (values.length === count && count <= PREVIEW_ROWS) return values;
  const kept = values.slice(0, PREVIEW_ROWS - 1);
  return [...kept, `+ ${formatCount(count - kept.length)}`];
}

function drawNode(node: ListNode, x: number, choice: Choice): Element {
  const { index, size, storedSize = size, isCompressed } = node;
  const preview = previewOf(node);
  const held = isCompressed
    ? `LZF: ${formatCount(storedSize)} of ${formatCount(size)} B`
    : plural(size, 'byte');
  const tip = `Node ${index}\n${listNodeText(node)}\n${isCompressed ? held : 'not compressed'}`;
  return svg(
    `g.shape.leaf.${isCompressed ? 'compressed' : ''}`,
    { ...choosable(node, choice), 'data-id': `${preview} ${held}`, 'data-tip': tip },
    box(x, TOP, WIDTH, HEIGHT),
    label(x + WIDTH / 2, TOP + 16, `${node.format} ${index}`, 'strong'),
    preview.map((text, row) => [
      box(x + 8, TOP + 32 + row * 23, WIDTH - 16, 20, 'slot'),
      label(x + WIDTH / 2, TOP + 42 + row * 23, shortened(text, 14), 'mono.small'),
    ]),
    box(x + 8, TOP + HEIGHT - 32, WIDTH - 16, 6, 'track'),
    box(x + 8, TOP + HEIGHT - 32, ((WIDTH - 16) * storedSize) / size, 6, 'amount'),
    label(x + WIDTH / 2, TOP + HEIGHT - 14, held, 'faint'),
  );
}

export function drawQuicklist({ nodes, nodeCount }: QuicklistStructure, choice: Choice): Child {
  const chain = nodes.map((node, i) => {
    const x = LEFT + i * PITCH;
    const ends = [node.index === 0 && 'head', node.index === nodeCount - 1 && 'tail'].filter(Boolean);
    const middle = TOP + HEIGHT / 2;
    return [
      label(x + WIDTH / 2, 9, ends.join(' and '), 'faint'),
      drawNode(node, x, choice),
      node.index < nodeCount - 1 && [
        arrow(x + WIDTH, x + PITCH, middle - 9),
        arrow(x + PITCH, x + WIDTH, middle + 9),
      ],
    ];
  });
  const chosen = nodes.find(({ index }) => index === choice.index);
  return [
    figure(
      'Quicklist',
      `${nodesText(nodes, nodeCount, 'node')}, linked both ways`,
      canvas(LEFT + nodes.length * PITCH, TOP + HEIGHT + 6, chain),
    ),
    chosen?.block &&
      drawBlock(chosen.block, `Node ${chosen.index}${chosen.isCompressed ? ', decompressed' : ''}`),
  ];
}
