import type { ComparisonStructure, ListNode, QuicklistStructure } from '../../../anatomy/list';
import type { Block } from '../../../anatomy/model';
import { listNodeText, nodesText } from '../../../anatomy/sentences';
import { formatCount, plural } from '../../../common/text';
import { type Child, html } from '../dom';
import { drawBlock, drawFields } from './bytes';
import { changed, choosable, type Easel, figure, sideBySide } from './shapes';

function previewOf({ preview, count }: ListNode): string[] {
  if (preview.length === count) return preview;
  const kept = preview.slice(0, -1);
  return [...kept, `+ ${formatCount(count - kept.length)} more`];
}

function drawNode(node: ListNode, nodeCount: number, easel: Easel): Child {
  const { index, size, storedSize = size, isCompressed } = node;
  const held = isCompressed
    ? `LZF: ${formatCount(storedSize)} of ${formatCount(size)} B`
    : plural(size, 'byte');
  const tip = `Node ${index}\n${listNodeText(node)}\n${isCompressed ? held : 'not compressed'}`;
  const ends = [index === 0 && 'head', index === nodeCount - 1 && 'tail'].filter(Boolean);
  return html(
    `div.linked.${index === nodeCount - 1 ? 'last' : ''}`,
    {},
    html('small', {}, ends.join(' and ')),
    html(
      `div.chip.leaf.${isCompressed ? 'compressed' : ''}.${changed(node)}`,
      { ...choosable(node, easel), 'data-tip': tip },
      html('b', {}, `${node.format} ${index}`),
      html(
        'div.slots',
        {},
        previewOf(node).map((text) => html('span', {}, text)),
      ),
      html('progress', { value: storedSize, max: size, 'aria-hidden': true }),
      html('small', {}, held),
    ),
  );
}

export function drawQuicklist({ nodes, nodeCount }: QuicklistStructure, easel: Easel): Child {
  const chain = html(
    'div.nodes',
    {},
    nodes.map((node) => drawNode(node, nodeCount, easel)),
  );
  return [
    figure('Quicklist', `${nodesText(nodes, nodeCount, 'node')}, linked both ways`, chain),
    nodes.map(
      ({ block, index, isCompressed }) =>
        block && drawBlock(block, `Node ${index}${isCompressed ? ', decompressed' : ''}`),
    ),
  ];
}

export function drawComparison({ blocks }: ComparisonStructure): Child {
  const drawOne = ({ format, size, fields }: Block) => {
    const captioned = fields.map((field) => {
      const reach = field.spans.find((span) => span.reach !== undefined)?.reach;
      const caption = `${format === 'ziplist' ? 'prevlen' : 'backlen'} ${reach}`;
      return reach === undefined ? field : { ...field, caption };
    });
    return figure(`As a ${format}`, plural(size, 'byte'), html('div.comparison', {}, drawFields(captioned)));
  };
  return sideBySide(blocks.map(drawOne));
}
