// A value taken apart, as plain data. `inspect` prints it and the explorer draws it, so this folder runs in a browser.
// Users' bytes appear as `shown` gives them.

import type { Slice } from '@russet/bytes';
import type { ArrayStructure } from './array';
import type { CellsStructure } from './cells';
import type { CentroidsStructure } from './centroids';
import type { GroupsStructure } from './groups';
import type { ItemsStructure } from './items';
import type { JsonStructure } from './json';
import type { ComparisonStructure, QuicklistStructure } from './list';
import type { PackedStructure } from './packed';
import type { SketchStructure } from './sketch';
import type { SkiplistStructure } from './skiplist';
import type { StreamStructure } from './stream';
import type { StringStructure } from './strings';
import type { TableStructure } from './table';
import type { SeriesStructure } from './time-series';
import type { GraphStructure } from './vector-set';

export type Structure =
  | ArrayStructure
  | CellsStructure
  | CentroidsStructure
  | ComparisonStructure
  | GraphStructure
  | GroupsStructure
  | ItemsStructure
  | JsonStructure
  | PackedStructure
  | QuicklistStructure
  | SeriesStructure
  | SketchStructure
  | SkiplistStructure
  | StreamStructure
  | StringStructure
  | TableStructure;

/** Which piece of a value to take apart. */
export interface View {
  /** A position, counted in the unit of the value's `Page`. */
  from: number;
  count: number;
  /** Whether the value is cut into fixed pages, of which the one that holds `from` is wanted. */
  isAligned?: boolean;
  /** The most bytes to show of one element. */
  clip: number;
  /** One of the value's `parts`. Any other means its usual one. */
  part?: string;
  /** What the user is looking for, which is of the kind that the value `seeks`. */
  sought?: Slice;
}

export interface Page {
  from: number;
  count: number;
  total: number;
  unit: string;
}

export interface Changeable {
  /** Whether the last commands made it or altered it. Moving along for a neighbour is no change. */
  isChanged?: boolean;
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
  /** The size that a prevlen or a backlen gives, by which the block is walked backwards. */
  reach?: number;
  /** Which of the bytes in `hex` have just changed. The one after the last stands for all that were clipped. */
  changed?: number[];
}

export interface Meaning {
  name: string;
  role: Role;
  /** Neighbours that belong together, such as the elements of one stream entry, share this. */
  group: string;
  /** The position in the value of what it belongs to. A header has none. */
  at?: number;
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
export interface PackedNode extends Changeable {
  index: number;
  /** The position, in the whole value, of its first element or entry. */
  first: number;
  count: number;
  size: number;
  block?: Block;
}

export interface Item extends Changeable {
  name: string;
  value?: string;
  note?: string;
}

/** A member whose score reads as a geohash. */
export interface Place extends Changeable {
  member: string;
  score: number;
  isSought?: boolean;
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
  /** For a value that can be looked at in several ways, each with its own pages. */
  parts?: { all: string[]; current: string };
  /** What can be looked for by name, such as `field`. */
  seeks?: string;
  /** How the search or probe went, as a sentence. */
  finding?: string;
  places?: Place[];
}

export interface Anatomy extends Dissection {
  key: string;
  type: string;
  encoding: string;
  /** What else converts this encoding, or that nothing does. */
  outlook?: string;
}
