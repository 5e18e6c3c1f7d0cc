// A value taken apart, as plain data. `inspect` prints it and the explorer draws it, so this folder runs in a browser.
// Users' bytes appear as `displayName` shows them.

/** Which part of a value to take apart. */
export interface View {
  /** Counted in the unit of the value's `Page`. */
  from: number;
  count: number;
  /** The most bytes to show of one element. */
  clip: number;
  /** A stream ID or a member of a skiplist to search for. The page is then the one where the search ends. */
  sought?: Uint8Array;
}

export interface Page {
  from: number;
  count: number;
  total: number;
  unit: string;
}

/** What a field is for, which decides its colour. */
export type Role = 'header' | 'name' | 'value' | 'number' | 'control';

/** A run of bytes with one meaning. */
export interface Span {
  size: number;
  /** Shorter than `size` where the bytes were clipped. */
  hex: string;
  meaning: string;
  /** Whether it only frames the data, as a length does. */
  isFraming: boolean;
}

export interface Meaning {
  name: string;
  role: Role;
  /** Neighbours that belong together, such as the elements of one stream entry, share this. */
  group: string;
  note?: string;
}

export interface Field extends Meaning {
  value: string;
  encoding?: string;
  offset: number;
  spans: Span[];
}

/** One run of memory, with the fields of the page. */
export interface Block {
  format: string;
  size: number;
  fields: Field[];
}

/** A node of a quicklist or a stream. Those beside the page are listed too, without their block. */
export interface PackedNode {
  index: number;
  /** The position, in the whole value, of its first element or entry. */
  first: number;
  count: number;
  size: number;
  block?: Block;
}

export interface ListNode extends PackedNode {
  format: string;
  isCompressed: boolean;
  /** Known only in a live list. */
  storedSize?: number;
}

export interface StreamNode extends PackedNode {
  masterId: string;
  key: Field[];
  deletedCount: number;
}

/** A node of a radix tree. An edge ends in another, or in the `index` of a stream node. */
export interface TreeNode {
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
  groups: { name: string; lastId: string; pending: number; consumers: number }[];
}

export interface QuicklistStructure {
  kind: 'quicklist';
  nodeCount: number;
  nodes: ListNode[];
}

export interface StringStructure {
  kind: 'string';
  isBinary: boolean;
  /** Known only in a live string. */
  capacity?: number;
  block: Block;
}

export interface SketchStructure {
  kind: 'hyperloglog';
  registers: number[];
  /** How many registers hold 0, 1, and so on. */
  histogram: number[];
  block: Block;
}

export interface Item {
  name: string;
  value?: string;
  note?: string;
}

export interface TableStructure {
  kind: 'table';
  rehashIndex: number;
  tables: { bucketCount: number; buckets: { index: number; items: Item[] }[] }[];
}

export interface SkiplistStructure {
  kind: 'skiplist';
  /** For each level, the ranks that a link advances, or 0 where it leads nowhere. */
  head: number[];
  nodes: { rank: number; member: string; score: string; spans: number[] }[];
  /** The head has rank -1. */
  search?: { level: number; rank: number }[];
}

export type Structure =
  | StreamStructure
  | QuicklistStructure
  | StringStructure
  | SketchStructure
  | TableStructure
  | SkiplistStructure
  | { kind: 'packed'; block: Block }
  /** A dump has the elements of a table or a skiplist, but not its buckets or levels. */
  | { kind: 'items'; items: Item[] }
  | { kind: 'opaque' };

/** A member whose score reads as a geohash. */
export interface Place {
  member: string;
  score: number;
  longitude: number;
  latitude: number;
  geohash: string;
}

/** One of the limits at which a value changes shape. */
export interface Gauge {
  measure: string;
  used: number;
  limit: number;
  setting?: string;
  /** What happens past the limit. */
  outcome: string;
}

export interface Dissection {
  /** Labelled figures, such as `length`. */
  facts: Record<string, string | number>;
  headroom: Gauge[];
  page: Page;
  structure: Structure;
  places?: Place[];
}

export interface Anatomy extends Dissection {
  key: string;
  type: string;
  encoding: string;
  /** What else converts this encoding, or that nothing does. */
  outlook?: string;
}
