import colours from 'picocolors';
import { spacedHex } from '../anatomy/fields';
import type {
  Block,
  Item,
  Place,
  QuicklistStructure,
  StreamNode,
  StreamStructure,
  Structure,
  TreeNode,
} from '../anatomy/model';
import {
  factText,
  groupText,
  listNodeText,
  lookupText,
  nodesText,
  pageText,
  streamNodeText,
} from '../anatomy/sentences';
import { formatCount, plural } from '../common/text';
import { faint, fieldLines } from './blocks';
import { columns } from './columns';
import type { Inspection } from './sources';

const BAR_WIDTH = 20;
const NEARLY_FULL = 0.9;

function section(title: string, remark: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : ['', `${colours.bold(title)}  ${faint(remark)}`.trimEnd(), ...lines];
}

function bar(share: number, paint: (text: string) => string): string {
  const filled = Math.ceil(Math.min(share, 1) * BAR_WIDTH);
  return paint('█'.repeat(filled)) + faint('░'.repeat(BAR_WIDTH - filled));
}

function headroomSection({ headroom, outlook, thresholds }: Inspection): string[] {
  const rows = headroom.map(({ measure, used, limit, setting, outcome }) => {
    const share = limit > 0 ? used / limit : 1;
    const amount = `${formatCount(used)} of ${formatCount(limit)}`;
    return [
      measure,
      bar(share, share < NEARLY_FULL ? colours.green : colours.red),
      amount,
      `then ${outcome}`,
      faint(setting),
    ];
  });
  const source = thresholds === 'server' ? "by the server's settings" : 'by the default settings';
  return section('Next conversion', rows.length > 0 ? source : '', [
    ...columns(rows),
    ...(outlook ? [`  ${outlook}`] : []),
  ]);
}

function treeLines({ edges }: TreeNode, nodes: StreamNode[], indent = '  '): string[] {
  return edges.flatMap(({ hex, to }, i) => {
    const isLast = i === edges.length - 1;
    const line = faint(`${indent}${isLast ? '└─' : '├─'} `) + colours.yellow(spacedHex(hex));
    if (typeof to !== 'number') return [line, ...treeLines(to, nodes, indent + (isLast ? '   ' : '│  '))];
    return `${line} → node ${to}  ${faint(nodes[to - nodes[0].index].masterId)}`;
  });
}

function streamSections(
  { tree, nodes, nodeCount, lookup, groups }: StreamStructure,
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
    ...section('Look-up', '', lookup ? [`  ${lookupText(lookup)}`] : []),
    ...nodes.flatMap(nodeSection),
    ...section('Consumer groups', '', columns(groups.map((group) => [group.name, groupText(group)]))),
  ];
}

function quicklistSections({ nodes, nodeCount }: QuicklistStructure, showsHex: boolean): string[] {
  const rows = nodes.map((node) => [
    `node ${node.index}`,
    `from #${node.first}`,
    listNodeText(node),
    faint(node.isCompressed ? 'LZF in the dump' : ''),
  ]);
  return [
    ...section('Quicklist', nodesText(nodes, nodeCount, 'node'), columns(rows)),
    ...nodes.flatMap(({ index, block }) => (block ? blockSection(block, showsHex, `Node ${index}`) : [])),
  ];
}

function blockSection({ format, size, fields }: Block, showsHex: boolean, title = 'Layout'): string[] {
  return section(title, `${format}, ${plural(size, 'byte')}`, fieldLines(fields, showsHex));
}

function histogramSection(histogram: number[]): string[] {
  const most = Math.max(1, ...histogram.slice(1));
  const rows = histogram.map((count, rank) => [
    `${rank}`,
    formatCount(count),
    rank > 0 ? bar(count / most, colours.green) : '',
  ]);
  return section('Registers', 'how many hold each rank', columns(rows, true));
}

function itemsSection(items: Item[], from: number): string[] {
  const rows = items.map(({ name, value, note }, i) => [
    faint(`#${from + i}`),
    colours.cyan(name),
    value ? colours.green(value) : '',
    faint(note),
  ]);
  return section(
    'Contents',
    'in the order of the dump, which keeps no buckets or links',
    columns(rows, true),
  );
}

function structureSections(structure: Structure, from: number, showsHex: boolean): string[] {
  switch (structure.kind) {
    case 'stream':
      return streamSections(structure, showsHex);
    case 'quicklist':
      return quicklistSections(structure, showsHex);
    case 'items':
      return itemsSection(structure.items, from);
    case 'string':
    case 'packed':
      return blockSection(structure.block, showsHex);
    case 'hyperloglog':
      return [...histogramSection(structure.histogram), ...blockSection(structure.block, showsHex)];
    case 'opaque':
      return ['', 'Only its module can read this value.'];
    case 'table':
    case 'skiplist':
      throw new TypeError(`A dump has no ${structure.kind}`);
  }
}

function placesSection(places: Place[] = []): string[] {
  const rows = places.map(({ member, longitude, latitude, geohash }) => [
    colours.cyan(member),
    `longitude ${longitude.toFixed(6)}`,
    `latitude ${latitude.toFixed(6)}`,
    faint(geohash),
  ]);
  return section('Places', 'if these scores are geohashes', columns(rows));
}

/** The lines that `russet inspect` prints. */
export function report(inspection: Inspection, showsHex: boolean): string[] {
  const { key, type, encoding, facts, page, structure, places } = inspection;
  const next = page.from + page.count;
  const more = next < page.total ? ` For more: --from ${next}` : '';
  return [
    `${colours.bold(key)}  ${type === encoding ? type : `${type}, encoded as ${encoding}`}`,
    ...columns(Object.entries(facts).map(([name, value]) => [faint(name), factText(value)])),
    ...headroomSection(inspection),
    ...structureSections(structure, page.from, showsHex),
    ...placesSection(places),
    ...(page.count < page.total ? ['', faint(`Shown: ${pageText(page)}.${more}`)] : []),
  ];
}
