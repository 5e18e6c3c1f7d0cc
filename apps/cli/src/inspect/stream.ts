import colours from 'picocolors';
import { spacedHex } from '../anatomy/fields';
import type { GroupsStructure } from '../anatomy/groups';
import { groupText, nodesText, streamNodeText } from '../anatomy/sentences';
import type { StreamNode, StreamStructure, TreeNode } from '../anatomy/stream';
import { formatCount } from '../common/text';
import { faint, fieldLines } from './blocks';
import { columns } from './columns';
import { section } from './sections';

function treeLines({ edges }: TreeNode, nodes: StreamNode[], indent = '  '): string[] {
  return edges.flatMap(({ hex, to }, i) => {
    const isLast = i === edges.length - 1;
    const line = faint(`${indent}${isLast ? '└─' : '├─'} `) + colours.yellow(spacedHex(hex));
    if (typeof to !== 'number') return [line, ...treeLines(to, nodes, indent + (isLast ? '   ' : '│  '))];
    return `${line} → node ${to}  ${faint(nodes[to - nodes[0].index].masterId)}`;
  });
}

export function streamSections(
  { tree, nodes, nodeCount, groups }: StreamStructure,
  showsHex: boolean,
): string[] {
  const nodeSection = (node: StreamNode) => {
    if (!node.block) return [];
    const key = node.key.map(
      ({ name, value, spans }) => `${name} ${value} ${colours.yellow(`[${spacedHex(spans[0].hex)}]`)}`,
    );
    const lines = [`  key: ${key.join('  ')}`, ...fieldLines(node.block.fields, showsHex)];
    return section(`Node ${node.index}`, `listpack, ${streamNodeText(node)}`, lines);
  };
  return [
    ...section(
      'Radix tree',
      `master IDs lead to ${nodesText(nodes, nodeCount, 'listpack')}`,
      tree ? treeLines(tree, nodes) : [],
    ),
    ...nodes.flatMap(nodeSection),
    ...section(
      'Consumer groups',
      'for their consumers and pending entries: --part groups',
      columns(groups.map((group) => [group.name, groupText(group)])),
    ),
  ];
}

export function groupSections({ groups }: GroupsStructure): string[] {
  return groups.flatMap((group) => {
    const consumers = group.consumerRows.map(({ name, pending, seenAt }) => [
      'consumer',
      colours.cyan(name),
      `${formatCount(pending)} pending`,
      faint(`seen ${seenAt}`),
    ]);
    const pending = group.pendingRows.map(({ id, isDeleted, owner, deliveries, deliveredAt }) => [
      'pending',
      colours.yellow(id) + (isDeleted ? ' (deleted)' : ''),
      owner === undefined ? 'released' : `held by ${owner}`,
      faint(`delivery ${deliveries} at ${deliveredAt}`),
    ]);
    return section(`Group ${group.name}`, group.row ? '' : 'continued', [
      `  ${groupText(group)}`,
      ...columns([...consumers, ...pending]),
    ]);
  });
}
