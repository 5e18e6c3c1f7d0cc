// A vector set: the levels of its graph, and the way that a search took down them.
import { Slice } from '@russet/bytes';
import { describeSet, readSearch, type StoredSet, VECTOR_SET } from '@russet/vector-set/extension';
import { formatCount, plural } from '../common/text';
import { printOf } from './changes';
import { shown } from './fields';
import { flatten } from './flatten';
import type { Changeable, Dissection, View } from './model';
import { pageOf, positionsOn } from './pages';
import { extensionAnatomist, type Occasion, type Specimen, type Spot } from './specimen';

const PAGE_ELEMENTS = 40;
const SHOWN_RESULTS = 20;
const SHOWN_COMPONENTS = 4;
/** Of a larger set, the links are not remembered. */
const MOST_REMEMBERED = 2000;
/** For a name in the jump box: few enough candidates that the walk can be followed. */
const JUMP_EF = 4;
const QUANTIZATIONS = { int8: 'a byte each', f32: 'a float each', bin: 'a bit each' };

export interface GraphNode extends Changeable {
  slot: number;
  /** Others are drawn because searches begin at them, or this one passed them. */
  isOnPage: boolean;
  id: number;
  name: string;
  vector: string;
  attributes?: string;
  /** Its number of links on each level, from 0. */
  degrees: number[];
  /** From 0 to 1. */
  x: number;
  y: number;
  /** If the search gave it. */
  score?: number;
}

export interface GraphLevel {
  level: number;
  /** In the whole set. */
  nodeCount: number;
  linkCount: number;
  /** Between the slots that are drawn. */
  links: { from: number; to: number; isNew: boolean; isTaken: boolean }[];
  /** The slots that the search measured here, and those that it went through to its nearest. */
  measured: number[];
  path: number[];
}

export interface GraphStructure {
  kind: 'graph';
  nodes: GraphNode[];
  /** From the top. */
  levels: GraphLevel[];
  query?: { x: number; y: number };
}

interface Memory {
  /** By id. */
  prints: Record<number, number>;
  links?: Record<string, true>;
}

type Search = Parameters<StoredSet['search']>[0];

/** A search, run again. */
class Trace {
  readonly found: { slot: number; distance: number }[];
  /** For each level, the node whose link led to each that was measured. */
  readonly parents: Map<number, number>[];
  /** For each level, the way from where the search came down to the nearest node. */
  readonly paths: number[][] = [];

  constructor(
    set: StoredSet,
    readonly search: Search,
  ) {
    const parents = Array.from({ length: set.topLevel + 1 }, () => new Map<number, number>());
    this.parents = parents;
    this.found = set.search({ ...search, onVisit: (level, from, to) => parents[level].set(to, from) });
    if (!this.isWalk) return;
    // Each level's walk begins with the links of the node at which the one above ended.
    let end: number | undefined = this.found[0]?.slot;
    for (const [level, parent] of parents.entries()) {
      this.paths[level] = this.wayTo(level, end ?? parent.values().next().value ?? set.entry);
      end = this.paths[level][0];
    }
  }

  get isWalk(): boolean {
    return this.parents.some(({ size }) => size > 0);
  }

  wayTo(level: number, slot: number): number[] {
    const way = [];
    for (let at: number | undefined = slot; at !== undefined; at = this.parents[level].get(at)) way.push(at);
    return way.reverse();
  }
}

class Graph implements Specimen<Memory> {
  constructor(private readonly set: StoredSet) {}

  remember(): Memory {
    const { nodes, size } = this.set;
    const memory: Memory = { prints: {}, links: size <= MOST_REMEMBERED ? {} : undefined };
    for (let slot = 0; slot < size; slot++) {
      memory.prints[nodes.id(slot)] = this.printAt(slot);
      for (let level = 0; memory.links && level <= nodes.level(slot); level++)
        for (const other of nodes.neighbours(slot, level))
          memory.links[this.linkName(level, slot, other)] = true;
    }
    return memory;
  }

  locate({ sought }: View, occasion: Occasion<Memory>): Spot | undefined {
    const { set } = this;
    if (sought) return set.find(sought) < 0 ? undefined : { position: set.find(sought), isFound: true };
    for (let slot = set.size - 1; occasion.change && slot >= 0; slot--)
      if (this.isChanged(slot, occasion)) return { position: slot };
    const position = this.traceOf(undefined, occasion)?.found[0]?.slot;
    return position === undefined ? undefined : { position };
  }

  dissect(view: View, occasion: Occasion<Memory>): Dissection {
    const { set } = this;
    const { nodes, rows, projection } = set;
    const page = pageOf(view.isAligned ? { ...view, count: PAGE_ELEMENTS } : view, set.size, 'elements');
    const trace = this.traceOf(view.sought, occasion);
    const results = trace?.found.slice(0, SHOWN_RESULTS) ?? [];
    const ways = trace?.isWalk ? results.map(({ slot }) => trace.wayTo(0, slot)) : [];
    const onPage = new Set(positionsOn(page));
    const passed = [...results.map(({ slot }) => slot), ...ways.flat(), ...(trace?.paths.flat() ?? [])];
    const drawn = new Set([...onPage, set.entry, ...passed]);
    const vectors = [...drawn].map((slot) => set.vector(slot));
    const points = flatten(vectors, trace?.search.vector);

    const graphNodes = [...drawn].map((slot, i): GraphNode => {
      const attributes = nodes.attributes(slot);
      const components = Array.from(vectors[i].subarray(0, SHOWN_COMPONENTS), (value) =>
        Number(value.toPrecision(3)),
      );
      const distance = results.find((result) => result.slot === slot)?.distance;
      return {
        ...points[i],
        slot,
        isOnPage: onPage.has(slot),
        id: nodes.id(slot),
        name: shown(nodes.name(slot).view(), view.clip),
        vector: `[${components.join(', ')}${rows.dimensions > SHOWN_COMPONENTS ? ', …' : ''}]`,
        attributes: attributes && shown(attributes.view(), view.clip),
        degrees: Array.from({ length: nodes.level(slot) + 1 }, (_, level) =>
          nodes.degree(nodes.list(slot, level)),
        ),
        score: distance === undefined ? undefined : 1 - distance / 2,
        isChanged: this.isChanged(slot, occasion),
      };
    });

    const known = occasion.change?.before.links;
    const levels = describeSet(set).levels.map((counts, level): GraphLevel => {
      const members = [...drawn].filter((slot) => nodes.level(slot) >= level);
      const path = trace?.paths[level] ?? [];
      const walked = new Set(level === 0 ? ways.flat() : path);
      const parents = trace?.parents[level];
      const leads = (from: number, to: number) => walked.has(to) && parents?.get(to) === from;
      const linksOf = (from: number) =>
        nodes
          .neighbours(from, level)
          .filter((to) => to > from && drawn.has(to))
          .map((to) => ({
            from,
            to,
            isNew: known !== undefined && !known[this.linkName(level, from, to)],
            isTaken: leads(from, to) || leads(to, from),
          }));
      const measured = members.filter((slot) => parents?.has(slot) || path.includes(slot));
      return {
        level,
        nodeCount: counts.nodes,
        linkCount: counts.links,
        links: members.flatMap(linksOf),
        measured,
        path,
      };
    });

    return {
      facts: {
        elements: set.size,
        dimensions: `${formatCount(rows.dimensions)}, ${QUANTIZATIONS[rows.quantization]}`,
        ...(projection && { 'projected from': projection.inputs }),
        M: set.m,
      },
      headroom: [],
      page,
      structure: { kind: 'graph', nodes: graphNodes, levels: levels.reverse(), query: points[drawn.size] },
      seeks: 'element',
      finding: trace && this.findingOf(trace, view.clip),
    };
  }

  private printAt(slot: number): number {
    const { nodes } = this.set;
    return printOf(nodes.name(slot), nodes.attributes(slot) ?? new Slice());
  }

  /** A new vector gives an element a new id. */
  private isChanged(slot: number, { change }: Occasion<Memory>): boolean | undefined {
    return change && change.before.prints[this.set.nodes.id(slot)] !== this.printAt(slot);
  }

  private linkName(level: number, from: number, to: number): string {
    return `${level} ${this.set.nodes.id(from)} ${this.set.nodes.id(to)}`;
  }

  private traceOf(sought: Slice | undefined, { command }: Occasion<Memory>): Trace | undefined {
    const { set } = this;
    if (sought) {
      const slot = set.find(sought);
      return slot < 0 ? undefined : new Trace(set, { vector: set.vector(slot), count: 1, ef: JUMP_EF });
    }
    return command?.name === 'vsim' ? new Trace(set, readSearch(set, command.args)) : undefined;
  }

  private findingOf({ found, parents, isWalk, search }: Trace, clip: number): string {
    const { nodes, size, entry } = this.set;
    const nameOf = (slot: number) => shown(nodes.name(slot).view(), clip);
    const outcome = found.length === 0 ? 'Nothing matches.' : `Its best match is ${nameOf(found[0].slot)}.`;
    if (!isWalk) {
      const cause = search.isExact
        ? 'TRUTH uses no graph'
        : 'The set is no larger than EF, so it needs no graph';
      return `${cause}: the search measures ${plural(size, 'vector')}. ${outcome}`;
    }
    const measured = new Set([entry, ...parents.flatMap((level) => [...level.keys()])]).size;
    const start = `The search enters at ${nameOf(entry)} on level ${parents.length - 1}`;
    return `${start}, and measures ${formatCount(measured)} of ${plural(size, 'vector')}. ${outcome}`;
  }
}

export const VECTOR_SETS = extensionAnatomist(VECTOR_SET, (set) => new Graph(set));
