/*
 * Which links a node gets, and what takes their place when it goes. Redis loads only graphs whose links all go both
 * ways, so a full list cannot just forget a link, as in the paper: that might cut the other node off. It gives up only
 * the longest side of a triangle, and so each level stays connected.
 */

import { MAX_LINKS } from '../limits';
import type { Rows } from '../vectors/rows';
import { BATCH } from '../vectors/station';
import { NONE, type Nodes } from './nodes';
import type { Neighbour, Walker } from './walker';

/** On level 0 a way round must be shorter by this factor, as in many dimensions all distances are much alike. */
const SLACK = 1.05;

export function linkLimit(m: number, level: number): number {
  return level === 0 ? m * 2 : m;
}

/** One change to one level of a graph. */
export class Wiring {
  private readonly limit: number;

  constructor(
    private readonly nodes: Nodes,
    private readonly rows: Rows,
    private readonly walker: Walker,
    private readonly m: number,
    private readonly level: number,
  ) {
    this.limit = linkLimit(m, level);
  }

  /** Links a node to some of `candidates`, which are sorted. */
  attach(slot: number, candidates: readonly Neighbour[]): void {
    let open = candidates;
    // The paper's heuristic: a candidate is passed over if a nearer one, already linked, leads to it.
    while (open.length > 0 && this.degree(slot) < this.m) {
      const next = open[0];
      open = open.slice(1);
      if (this.tryLink(slot, next)) open = this.beyondReachOf(next, open);
    }
    for (let i = 0; i < candidates.length && this.degree(slot) < this.m >> 1; i++)
      if (!this.areLinked(slot, candidates[i].slot)) this.tryLink(slot, candidates[i]);
    if (this.degree(slot) === 0) this.forceLink(slot, candidates);
  }

  /** Takes a node's links away, and links each of its neighbours to one of those that were nearer to it. */
  detach(slot: number): void {
    const { nodes, rows, level } = this;
    const list = nodes.list(slot, level);
    const former = nodes
      .neighbours(slot, level)
      .map((other, i) => ({ slot: other, distance: nodes.distance(list, i) }))
      .sort((a, b) => a.distance - b.distance);
    for (let i = former.length - 1; i >= 0; i--) this.unlink(slot, former[i].slot);
    const { meter } = this.walker;
    for (let i = 1; i < former.length; i++) {
      const orphan = former[i].slot;
      const earlier = former.slice(Math.max(0, i - BATCH), i);
      const linked = new Set(nodes.neighbours(orphan, level));
      const strangers = earlier.filter((other) => !linked.has(other.slot));
      const isConnected = strangers.length < earlier.length;
      if (isConnected && linked.size >= this.limit >> 1) continue;
      meter.aim(rows, rows.at(orphan));
      for (const [k, other] of strangers.entries()) meter.slots[k] = other.slot;
      meter.measure(strangers.length);
      const options = strangers.map((other, k) => ({ slot: other.slot, distance: meter.distances[k] }));
      options.sort((a, b) => a.distance - b.distance);
      if (!options.some((option) => this.tryLink(orphan, option)) && !isConnected)
        this.forceLink(orphan, options);
    }
  }

  private degree(slot: number): number {
    return this.nodes.degree(this.nodes.list(slot, this.level));
  }

  private areLinked(slot: number, other: number): boolean {
    return this.nodes.indexOf(this.nodes.list(slot, this.level), other) !== NONE;
  }

  private link(slot: number, { slot: other, distance }: Neighbour): void {
    this.nodes.append(slot, this.level, other, distance);
    this.nodes.append(other, this.level, slot, distance);
  }

  private unlink(slot: number, other: number): void {
    this.nodes.drop(slot, this.level, other);
    this.nodes.drop(other, this.level, slot);
  }

  private tryLink(slot: number, other: Neighbour): boolean {
    if (this.degree(other.slot) >= this.limit && !this.shed(other.slot)) return false;
    this.link(slot, other);
    return true;
  }

  /** Passes the limit of the shortest list, for a node that would else be cut off. */
  private forceLink(slot: number, others: readonly Neighbour[]): void {
    let best: Neighbour | undefined;
    for (const other of others)
      if (this.degree(other.slot) < (best ? this.degree(best.slot) : MAX_LINKS)) best = other;
    if (best !== undefined) this.link(slot, best);
  }

  /** Those of `open` to which `linked` is hardly nearer than the new node is. Of many equal vectors, one is enough. */
  private beyondReachOf(linked: Neighbour, open: readonly Neighbour[]): Neighbour[] {
    const { meter } = this.walker;
    const slack = this.level === 0 ? SLACK : 1;
    const kept: Neighbour[] = [];
    meter.aim(this.rows, this.rows.at(linked.slot));
    for (let first = 0; first < open.length; first += BATCH) {
      const count = Math.min(BATCH, open.length - first);
      for (let i = 0; i < count; i++) meter.slots[i] = open[first + i].slot;
      meter.measure(count);
      for (let i = 0; i < count; i++) {
        const { distance } = open[first + i];
        const detour = meter.distances[i];
        if (detour > distance || (detour * slack >= distance && distance > linked.distance))
          kept.push(open[first + i]);
      }
    }
    return kept;
  }

  /** Drops a node's longest link to which two others, neither of them longer, lead round. Says whether it had one. */
  private shed(slot: number): boolean {
    const { nodes, walker, level } = this;
    const own = nodes.list(slot, level);
    const degree = nodes.degree(own);
    // The marked neighbours are those that have not been tried, and so are no farther.
    walker.clearMarks(nodes);
    for (let i = 0; i < degree; i++) walker.setMark(nodes.target(own, i));
    for (let tries = Math.min(degree, BATCH); tries > 0; tries--) {
      let far = NONE;
      let distance = Number.NEGATIVE_INFINITY;
      for (let i = 0; i < degree; i++) {
        if (nodes.distance(own, i) < distance || !walker.isMarked(nodes.target(own, i))) continue;
        far = nodes.target(own, i);
        distance = nodes.distance(own, i);
      }
      walker.clearMark(far);
      const list = nodes.list(far, level);
      for (let i = nodes.degree(list) - 1; i >= 0; i--) {
        if (!walker.isMarked(nodes.target(list, i)) || nodes.distance(list, i) > distance) continue;
        this.unlink(slot, far);
        return true;
      }
    }
    return false;
  }
}
