import { buildZiplist, ListpackReader, listpackCount, listpackFirst, Slice } from '@russet/bytes/internals';
import type { Quicklist } from '@russet/containers/internals';
import { RdbType, type StoredValue } from '@russet/rdb';
import { Alignment, alignmentOf, printOf } from './changes';
import { data, FieldCutter, NEW, shown } from './fields';
import { fillGauges } from './headroom';
import { StoredItems } from './items';
import type { Block, Dissection, Meaning, PackedNode, Page, View } from './model';
import { Packed, type PackedFormat, type PackedPast, storedPart } from './packed';
import { lastOf, type Numbered, numbered, pageOfNodes } from './pages';
import type { Anatomist, Occasion, Specimen, Spot } from './specimen';

const PREVIEWED_ELEMENTS = 4;
/** Beside a ziplist, it is the bytes around an element that matter. */
const COMPARED_BYTES = 6;
const PARTS = ['listpack', 'ziplist'];
const AT_HEAD = /^(?:lpushx?|b?lpop)$/;

export interface ListNode extends PackedNode {
  format: string;
  isCompressed: boolean;
  /** Known only in a live list. */
  storedSize?: number;
  /** Its first few elements. */
  preview: string[];
}

export interface QuicklistStructure {
  kind: 'quicklist';
  nodeCount: number;
  nodes: ListNode[];
}

/** The same elements in two formats. */
export interface ComparisonStructure {
  kind: 'comparison';
  blocks: Block[];
}

interface ListPart extends Pick<ListNode, 'count' | 'size' | 'isCompressed' | 'storedSize'> {
  format: PackedFormat | 'plain';
  /** Decompressed. */
  read(): Uint8Array;
}

type Node = Numbered<ListPart>;

interface Memory {
  prints: number[];
  nodes: Node[];
  /** Of the bytes of each node. */
  nodePrints: number[];
}

const isAtHead = ({ command }: Occasion) => AT_HEAD.test(command?.name ?? '');

const asPacked = ({ format, read }: Node) => (format === 'plain' ? undefined : new Packed(format, read()));

function asZiplist(node: Node): Packed {
  const elements = asPacked(node)?.elements.map(({ value }) => value) ?? [node.read()];
  return new Packed('ziplist', buildZiplist(elements));
}

/** Draws on the old nodes, in the format that `pack` gives them. */
class NodeCutter {
  private readonly unpacked = new Map<Node, Packed | undefined>();
  private readonly alignment: Alignment | undefined;
  private readonly nodeAlignment: Alignment | undefined;

  constructor(
    private readonly occasion: Occasion<Memory>,
    private readonly clip: number,
    private readonly pack: (node: Node) => Packed | undefined = asPacked,
  ) {
    const { change } = occasion;
    this.alignment = alignmentOf(change, isAtHead(occasion));
    this.nodeAlignment =
      change && new Alignment(change.before.nodePrints, change.after.nodePrints, isAtHead(occasion));
  }

  /** What a node was before, if its bytes are still the same. */
  twinOf({ index }: Node): Node | undefined {
    return this.occasion.change?.before.nodes[this.nodeAlignment?.originOf(index) ?? -1];
  }

  blockOf(node: Node, { from, count }: Page): Block {
    const meaningOf = (index: number): Meaning | undefined => {
      const at = node.first + index;
      return index < from || index >= from + count
        ? undefined
        : { name: 'element', role: 'value', group: `#${at}`, at };
    };
    return (
      this.pack(node)?.block(this.clip, meaningOf, this.alignment && this.pastOf(node)) ??
      this.plainBlock(node)
    );
  }

  private plainBlock({ read, first: at }: Node): Block {
    const bytes = read();
    const layout = [data(bytes.length, 'one element, too large to share a node')];
    const about = {
      name: 'element',
      role: 'value',
      group: `#${at}`,
      at,
      value: shown(bytes, this.clip),
    } as const;
    const field = new FieldCutter(bytes, this.clip).cut(
      0,
      layout,
      about,
      this.alignment?.isNew(at) ? NEW : undefined,
    );
    return { format: 'plain', size: bytes.length, fields: [field] };
  }

  /** A node that was edited is the one that had its first element, or its last. */
  private pastOf(node: Node): PackedPast {
    const homeOf = (index: number) => {
      const origin = this.alignment?.originOf(node.first + index) ?? -1;
      const old = this.occasion.change?.before.nodes.findLast(({ first }) => first <= origin);
      return old && { old, index: origin - old.first };
    };
    const ancestor = this.twinOf(node) ?? (homeOf(0) ?? homeOf(node.count - 1))?.old;
    const only = this.occasion.change?.before.nodes.length === 1 && node.index === 0;
    return {
      block: this.unpack(ancestor ?? (only ? this.occasion.change?.before.nodes[0] : undefined)),
      originOf: (index) => {
        const home = homeOf(index);
        return home && this.unpack(home.old)?.elements[home.index];
      },
    };
  }

  private unpack(old: Node | undefined): Packed | undefined {
    if (old && !this.unpacked.has(old)) this.unpacked.set(old, this.pack(old));
    return old && this.unpacked.get(old);
  }
}

class List implements Specimen<Memory> {
  /** `parts` gives the nodes afresh each time; there is at least one. */
  constructor(
    private readonly parts: () => Iterable<ListPart>,
    private readonly hasNodes: boolean,
  ) {}

  remember(): Memory {
    const prints: number[] = [];
    const reader = new ListpackReader();
    const nodes = Array.from(numbered(this.parts()), (node) => {
      const bytes = node.read().slice();
      if (node.format === 'plain') prints.push(printOf(new Slice(bytes)));
      else
        for (let at = listpackFirst(bytes, 0); at >= 0; at = reader.next)
          prints.push(printOf(reader.read(bytes, 0, at)));
      return { ...node, read: () => bytes };
    });
    return { prints, nodes, nodePrints: nodes.map(({ read }) => printOf(new Slice(read()))) };
  }

  locate(_view: View, occasion: Occasion<Memory>): Spot | undefined {
    const position = alignmentOf(occasion.change, isAtHead(occasion))?.position;
    if (position !== undefined) return { position };
    const { name = '', args = [] } = occasion.command ?? {};
    if (name !== 'lindex' && name !== 'lrange') return undefined;
    const { first, count } = lastOf(numbered(this.parts())) as Node;
    const index = Number(`${args[2]}`);
    const wanted = index < 0 ? first + count + index : index;
    return { position: Math.max(0, wanted), isFound: name === 'lindex' && wanted >= 0 };
  }

  dissect(view: View, occasion: Occasion<Memory>): Dissection {
    const { page, around, tail } = pageOfNodes(this.parts, view, 'elements');
    const { format, size, count, index } = tail as Node;
    const headroom = format === 'plain' ? [] : fillGauges(occasion.limits, size, count, this.hasNodes);
    if (!this.hasNodes) return { headroom, page, ...this.dissectOnly(around[0].node, page, view, occasion) };
    const cutter = new NodeCutter(occasion, view.clip);
    const nodes = around.map(({ node, share }): ListNode => {
      const { read, ...about } = node;
      const elements = asPacked(node)?.elements.slice(0, PREVIEWED_ELEMENTS) ?? [{ value: read() }];
      return {
        ...about,
        preview: elements.map(({ value }) => shown(value, view.clip)),
        isChanged: occasion.change && cutter.twinOf(node)?.isCompressed !== node.isCompressed,
        block: share && cutter.blockOf(node, share),
      };
    });
    return {
      facts: { elements: page.total, nodes: index + 1 },
      headroom,
      page,
      structure: { kind: 'quicklist', nodeCount: index + 1, nodes },
    };
  }

  private dissectOnly(node: Node, page: Page, { part, clip }: View, occasion: Occasion<Memory>) {
    const facts = { elements: page.total, [`${node.format} bytes`]: node.size };
    const current = part === 'ziplist' ? part : 'listpack';
    const parts = node.format === 'listpack' ? { all: PARTS, current } : undefined;
    if (parts?.current !== 'ziplist') {
      const block = new NodeCutter(occasion, clip).blockOf(node, page);
      return { facts, parts, structure: { kind: 'packed', block } as const };
    }
    const blocks = [asZiplist, asPacked].map((pack) =>
      new NodeCutter(occasion, COMPARED_BYTES, pack).blockOf(node, page),
    );
    return {
      facts: { ...facts, 'bytes as a ziplist': blocks[0].size },
      parts,
      structure: { kind: 'comparison', blocks } as const,
    };
  }
}

function* liveParts({ nodes }: Quicklist): Generator<ListPart> {
  for (const node of nodes) {
    const { count, size, compressed: isCompressed } = node;
    const format = node.plain ? 'plain' : 'listpack';
    yield {
      format,
      count,
      size,
      isCompressed,
      storedSize: node.stored().length,
      read: () => node.contents().view(),
    };
  }
}

function* storedParts(value: StoredValue): Generator<ListPart> {
  for (let index = 0; index < value.partCount; index++) {
    const format = value.partFormat(index);
    const { bytes, start } = value.modernPart(index);
    const count = format === 'plain' ? 1 : listpackCount(bytes, start);
    const contents = storedPart(value, index);
    yield {
      format,
      count,
      size: contents.length,
      isCompressed: value.isPartCompressed(index),
      read: () => contents,
    };
  }
}

export const LISTS: Anatomist = {
  type: 'list',
  live({ object, bytes, start, end }) {
    if (object) return new List(() => liveParts(object as Quicklist), true);
    const [count, read] = [listpackCount(bytes, start), () => bytes.subarray(start, end)];
    return new List(
      () => [{ format: 'listpack', count, size: end - start, isCompressed: false, read }],
      false,
    );
  },
  stored(value, encoding) {
    if (value.format === 'plain' || value.isEmpty) return new StoredItems(value, 'list');
    const hasNodes = value.type === RdbType.ListQuicklist || value.type === RdbType.ListZiplists;
    return new List(() => storedParts(value), hasNodes && encoding !== 'listpack');
  },
};
