import { bytesToHex } from '@noble/hashes/utils.js';
import { listpackFirst, listpackInteger, listpackNext, type Slice } from '@russet/bytes/internals';
import {
  describeStreamNode,
  type RadixNodeDescription,
  type Stream,
  type StreamElementRole,
  type StreamId,
  type StreamNodeDescription,
} from '@russet/containers/internals';
import { displayName } from '../common/text';
import { data, FieldCutter, lastOf, nodesAround, numbered, pageOf, shown } from './fields';
import { gauge, type Thresholds } from './headroom';
import type {
  Block,
  Dissection,
  Field,
  Lookup,
  Meaning,
  Page,
  Role,
  StreamNode,
  TreeNode,
  View,
} from './model';
import { Packed } from './packed';

const MEANINGS: Record<StreamElementRole, [name: string, role: Role, note?: string]> = {
  'live count': ['count', 'control', 'live entries in this node'],
  'deleted count': ['deleted', 'control', 'entries flagged as deleted'],
  'master field count': ['num-fields', 'control', 'field names that the entries can share'],
  'master field': ['master field', 'name'],
  'master end': ['end', 'control', 'closes the master entry'],
  flags: ['flags', 'control'],
  'ms delta': ['ms delta', 'number'],
  'seq delta': ['seq delta', 'number'],
  'field count': ['num-fields', 'control', "its fields are not the master's"],
  field: ['field', 'name'],
  value: ['value', 'value'],
  'element count': ['lp-count', 'control', 'elements to step back to the flags'],
};

function keyFields(masterId: StreamId): Field[] {
  const cutter = new FieldCutter(masterId.writeRaw());
  const layout = [data(8, 'u64 big-endian, so that byte order is ID order')];
  return (['ms', 'seq'] as const).map((name, i) =>
    cutter.cut(i * 8, layout, { name, role: 'number', group: 'key', value: `${masterId[name]}` }),
  );
}

/** The meaning of each element of a node, in order. */
function meaningsOf(
  { ms, seq, elements, entries }: StreamNodeDescription,
  packed: Packed,
  clip: number,
): Meaning[] {
  const textAt = (index: number) => shown(packed.elements[index].value, clip);
  const masterFields = elements.flatMap(({ role }, index) => (role === 'master field' ? textAt(index) : []));
  let flagsAt = 0;
  return elements.map(({ role: part, entry, value }, index) => {
    const [name, role, note] = MEANINGS[part];
    if (entry < 0) return { name, role, note, group: 'master entry' };
    const { id, deleted, sameFields } = entries[entry];
    const [entryMs, entrySeq] = id.split('-');
    if (part === 'flags') flagsAt = index;
    const sum = value.startsWith('-') ? `- ${value.slice(1)}` : `+ ${value}`;
    const notes: Partial<Record<StreamElementRole, string>> = {
      flags: [deleted && 'deleted', sameFields ? 'same fields as the master' : 'own fields']
        .filter(Boolean)
        .join(', '),
      'ms delta': `${ms} ${sum} = ${entryMs}`,
      'seq delta': `${seq} ${sum} = ${entrySeq}`,
      // The values of a same-fields entry follow its flags and its two deltas.
      value: `of ${sameFields ? masterFields[index - flagsAt - 3] : textAt(index - 1)}`,
    };
    return { name, role, note: notes[part] ?? note, group: deleted ? `${id} (deleted)` : id };
  });
}

function nodeBlock(masterId: StreamId, listpack: Uint8Array, { from, count }: Page, clip: number): Block {
  const node = describeStreamNode(masterId, listpack);
  const packed = new Packed('listpack', listpack, clip);
  const meanings = meaningsOf(node, packed, clip);
  return packed.block((index) => {
    const { entry } = node.elements[index];
    return entry < 0 || (entry >= from && entry < from + count) ? meanings[index] : undefined;
  });
}

function treeOf({ kind, edges }: RadixNodeDescription, firstNode: number, depth = 0): TreeNode {
  return {
    kind,
    depth,
    edges: edges.map(({ bytes, node, key = 0 }) => ({
      hex: bytesToHex(bytes),
      to: node ? treeOf(node, firstNode, depth + bytes.length) : firstNode + key,
    })),
  };
}

/** A node opens with its numbers of live and of deleted entries. */
function countsOf({ bytes, start }: Slice) {
  const first = listpackFirst(bytes, start);
  const deletedCount = Number(listpackInteger(bytes, start, listpackNext(bytes, start, first)));
  return { count: Number(listpackInteger(bytes, start, first)) + deletedCount, deletedCount };
}

function factsOf(stream: Stream, nodeCount: number, treeNodeCount: number): Dissection['facts'] {
  return {
    entries: stream.length,
    'last ID': `${stream.lastId}`,
    listpacks: nodeCount,
    'tree nodes': treeNodeCount,
  };
}

function* nodesOf({ entries }: Stream) {
  for (const { masterId, listpack } of entries) yield { masterId, listpack, ...countsOf(listpack) };
}

export function dissectStream(stream: Stream, view: View, limits: Thresholds): Dissection {
  const all = () => numbered(nodesOf(stream));
  let lookup: Lookup | undefined;
  let { from } = view;
  if (view.sought) {
    const { id, masterId, scanned, found } = stream.describeLookup(displayName(view.sought));
    const node = lastOf(all(), (node) => `${node.masterId}` === masterId);
    lookup = { id, node: node?.index, scanned, found };
    const reached = node ? node.first + scanned.length : 0;
    from = node && reached > view.count ? Math.max(node.first, reached - view.count) : 0;
  }
  const tail = lastOf(all());
  const page = pageOf({ ...view, from }, tail ? tail.first + tail.count : 0, 'entries');
  const nodes = nodesAround(all(), page).map(
    ({ node: { masterId, listpack, ...node }, share }): StreamNode => {
      const bytes = listpack.view();
      const block = share && nodeBlock(masterId, bytes, share, view.clip);
      return { ...node, masterId: `${masterId}`, key: keyFields(masterId), size: bytes.length, block };
    },
  );
  const firstNode = nodes[0]?.index ?? 0;
  const { root, nodeCount } = stream.describe(firstNode, nodes.length, 0).tree;
  const groups = stream.groups.map(({ name, lastId, pending, consumers }) => ({
    name: shown(name, view.clip),
    lastId: `${lastId}`,
    pending: pending.size,
    consumers: consumers.size,
  }));
  const gauges = tail && [
    gauge(limits, 'stream-node-max-entries', 'entries in the last node', tail.count, 'a new node'),
    gauge(limits, 'stream-node-max-bytes', 'bytes in the last node', tail.listpack.length, 'a new node'),
  ];
  return {
    facts: factsOf(stream, stream.entries.nodes.size, nodeCount),
    headroom: gauges?.filter(({ limit }) => limit > 0) ?? [],
    page,
    structure: {
      kind: 'stream',
      nodeCount: stream.entries.nodes.size,
      tree: root && treeOf(root, firstNode),
      nodes,
      lookup,
      groups,
    },
  };
}
