import { bytesToHex } from '@noble/hashes/utils.js';
import { Slice } from '@russet/bytes';
import type { RadixNodeDescription, Stream } from '@russet/containers/internals';
import { toCell } from '@russet/rdb';
import { plural } from '../common/text';
import { alignmentOf } from './changes';
import { NEW } from './fields';
import { type GroupSummary, Groups } from './groups';
import { gauge } from './headroom';
import type { Changeable, Dissection, Field, PackedNode, View } from './model';
import { lastOf, numbered, pageOfNodes } from './pages';
import { type Anatomist, type Occasion, type Specimen, type Spot, soughtBy } from './specimen';
import { countsOf, keyFields, lastChangeIn, type NodeBytes, nodeBlock } from './stream-node';

export interface StreamNode extends PackedNode {
  masterId: string;
  key: Field[];
  deletedCount: number;
}

/** A node of a radix tree. An edge ends in another, or in the `index` of a stream node. */
export interface TreeNode extends Changeable {
  kind: 'run' | 'branch';
  /** How many bytes of a key lead here. */
  depth: number;
  edges: { hex: string; to: TreeNode | number }[];
}

export interface Lookup {
  id: string;
  /** The `index` of the only node that could hold it. */
  node?: number;
  scanned: string[];
  found: boolean;
}

export interface StreamStructure {
  kind: 'stream';
  nodeCount: number;
  tree?: TreeNode;
  nodes: StreamNode[];
  lookup?: Lookup;
  /** The first few. */
  groups: GroupSummary[];
}

interface Memory {
  /** By the hex of their keys, in order. */
  listpacks: Map<string, Uint8Array>;
  /** Of the rows of the groups. */
  prints: number[];
}

type Change = Occasion<Memory>['change'];

const PARTS = ['entries', 'groups'];

const keyOf = ({ masterId }: Pick<NodeBytes, 'masterId'>) => bytesToHex(masterId.writeRaw());

/** What a node held before: nothing if it is new, and undefined if that is not known. */
const pastOf = (node: NodeBytes, change: Change) =>
  change && (change.before.listpacks.get(keyOf(node)) ?? NEW.bytes);

const hasChanged = (node: NodeBytes, before: Uint8Array | undefined) =>
  before && !node.listpack.equals(new Slice(before));

/** The label of the tree node that a prefix leads to: the bytes that all keys below share, or each one's next. */
function labelAt(prefix: string, { listpacks }: Memory): string {
  const rests = [...listpacks.keys()]
    .filter((key) => key.startsWith(prefix))
    .map((key) => key.slice(prefix.length));
  const [first = '', last = ''] = [rests[0], rests.at(-1)];
  let shared = 0;
  while (shared < first.length && first.startsWith(last.slice(shared, shared + 2), shared)) shared += 2;
  return shared > 0 ? first.slice(0, shared) : `${[...new Set(rests.map((rest) => rest.slice(0, 2)))]}`;
}

function treeOf(
  { kind, edges }: RadixNodeDescription,
  firstNode: number,
  change: Change,
  prefix = '',
): TreeNode {
  return {
    kind,
    depth: prefix.length / 2,
    isChanged: change && labelAt(prefix, change.before) !== labelAt(prefix, change.after),
    edges: edges.map(({ bytes, node, key = 0 }) => {
      const hex = bytesToHex(bytes);
      return { hex, to: node ? treeOf(node, firstNode, change, prefix + hex) : firstNode + key };
    }),
  };
}

function findingOf({ id, node, scanned, found }: Lookup): string {
  if (node === undefined) return `${id} is below every master ID, so no node can hold it.`;
  const result = found ? 'finds it' : 'does not find it';
  const steps = plural(scanned.length, 'entry', 'entries');
  return `Node ${node} has the greatest master ID not above ${id}. Reading ${steps} there ${result}.`;
}

class Entries implements Specimen<Memory> {
  private readonly groups: Groups;

  constructor(private readonly stream: Stream) {
    this.groups = new Groups(stream);
  }

  remember(): Memory {
    const listpacks = new Map(
      Array.from(this.stream.entries, (node) => [keyOf(node), node.listpack.toBytes()]),
    );
    return { listpacks, prints: this.groups.prints() };
  }

  locate(view: View, occasion: Occasion<Memory>): Spot | undefined {
    if (view.sought && this.partIn(view) === 'groups') return this.groups.find(view.sought);
    const entry = occasion.change && this.changedEntry(occasion.change);
    if (entry !== undefined) return { position: entry, part: 'entries' };
    const row =
      alignmentOf(occasion.change)?.position ?? (occasion.command && this.groups.startFor(occasion.command));
    if (row !== undefined) return { position: row, part: 'groups' };
    const search = this.search(view, occasion);
    return search && { position: search.position, part: 'entries' };
  }

  dissect(view: View, occasion: Occasion<Memory>): Dissection {
    const { stream } = this;
    const { change, limits } = occasion;
    const { page, around, tail } = pageOfNodes(() => this.nodes(), view, 'entries');
    const firstNode = around[0]?.node.index ?? 0;
    const { root, nodeCount: treeNodes } = stream.describe(firstNode, around.length, 0).tree;
    const nodeCount = stream.entries.nodes.size;
    const gauges = tail && [
      gauge(limits, 'stream-node-max-entries', 'entries in the last node', tail.count, 'a new node'),
      gauge(limits, 'stream-node-max-bytes', 'bytes in the last node', tail.listpack.length, 'a new node'),
    ];
    const current = this.partIn(view);
    const summary = {
      facts: {
        entries: stream.length,
        'last ID': `${stream.lastId}`,
        listpacks: nodeCount,
        'tree nodes': treeNodes,
      },
      parts: stream.groups.length > 0 ? { all: PARTS, current } : undefined,
    };
    if (current === 'groups')
      return { ...summary, headroom: [], ...this.groups.dissect(view, alignmentOf(change)) };

    const nodes = around.map(({ node, share }): StreamNode => {
      const { masterId, listpack, ...counts } = node;
      const before = pastOf(node, change);
      return {
        ...counts,
        masterId: `${masterId}`,
        key: keyFields(masterId, before?.length === 0),
        size: listpack.length,
        isChanged: hasChanged(node, before),
        block: share && nodeBlock(node, share, view.clip, before),
      };
    });
    const lookup = this.search(view, occasion)?.lookup;
    const tree = root && treeOf(root, firstNode, change);
    return {
      ...summary,
      headroom: gauges?.filter(({ limit }) => limit > 0) ?? [],
      page,
      structure: { kind: 'stream', nodeCount, tree, nodes, lookup, groups: this.groups.summaries(view) },
      seeks: 'ID',
      finding: lookup && findingOf(lookup),
    };
  }

  private partIn({ part }: View): string {
    return part === 'groups' && this.stream.groups.length > 0 ? part : 'entries';
  }

  private *nodes() {
    for (const { masterId, listpack } of this.stream.entries)
      yield { masterId, listpack, ...countsOf(listpack) };
  }

  /** The last that changed, or else the one after a node that has gone. */
  private changedEntry(change: NonNullable<Change>): number | undefined {
    const edited = lastOf(numbered(this.nodes()), (node) => hasChanged(node, pastOf(node, change)) === true);
    if (edited) return lastChangeIn(edited, pastOf(edited, change) as Uint8Array);
    const gone = [...change.before.listpacks.keys()].find((key) => !change.after.listpacks.has(key));
    if (gone === undefined) return undefined;
    const previous = lastOf(numbered(this.nodes()), (node) => keyOf(node) < gone);
    return previous ? previous.first + previous.count : 0;
  }

  /** Throws a `RangeError` if the user's text is no ID. A command's may be a bound such as `-`. */
  private search(view: View, occasion: Occasion): { lookup: Lookup; position: number } | undefined {
    const sought = soughtBy(view, occasion, /^x(?:rev)?range$/);
    if (!sought || (!view.sought && !/^\d+(?:-\d+)?$/.test(`${sought}`))) return undefined;
    const { id, masterId, scanned, found } = this.stream.describeLookup(`${sought}`);
    const node = lastOf(numbered(this.nodes()), (node) => `${node.masterId}` === masterId);
    return {
      lookup: { id, node: node?.index, scanned, found },
      position: node ? node.first + scanned.length - 1 : 0,
    };
  }
}

export const STREAMS: Anatomist = {
  type: 'stream',
  live: ({ object }) => new Entries(object as Stream),
  stored: (value) => new Entries(toCell(value).object as Stream),
};
