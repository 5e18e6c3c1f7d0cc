// The search of one level, from Malkov and Yashunin's paper on hierarchical navigable small worlds.

import { int32At, offsetOf } from '@russet/bytes/internals';
import { Meter } from '../vectors/meter';
import { BATCH } from '../vectors/station';
import { LINK_BYTES, type Nodes } from './nodes';
import { Queue } from './queue';

export interface Neighbour {
  slot: number;
  distance: number;
}

export interface WalkOptions {
  /** Other nodes are passed through, and are no results. */
  accepts?: ((slot: number) => boolean) | undefined;
  /** The most nodes whose links are followed. */
  maxSteps?: number | undefined;
  /** Told of each node that is measured, and of the one whose link led to it. */
  onVisit?: ((level: number, from: number, to: number, distance: number) => void) | undefined;
}

/** Room to work in, for any set. */
export class Walker {
  readonly meter: Meter = new Meter();
  /** A node is marked if its place here holds `mark`. */
  private marks = new Uint16Array(0);
  private mark = 0;
  private readonly frontier = new Queue();
  /** By negated distance, so that the farthest is on top. */
  private readonly nearest = new Queue();

  clearMarks({ count }: Nodes): void {
    if (this.marks.length < count) this.marks = new Uint16Array(count * 2);
    if (++this.mark <= 0xffff) return;
    this.marks.fill(0);
    this.mark = 1;
  }

  setMark(slot: number): void {
    this.marks[slot] = this.mark;
  }

  clearMark(slot: number): void {
    this.marks[slot] = 0;
  }

  isMarked(slot: number): boolean {
    return this.marks[slot] === this.mark;
  }

  /** The `ef` nodes nearest to the meter's query that links lead to from `starts`, nearest first. */
  walk(
    nodes: Nodes,
    level: number,
    starts: readonly Neighbour[],
    ef: number,
    options: WalkOptions,
  ): Neighbour[] {
    const { accepts, onVisit, maxSteps = Number.POSITIVE_INFINITY } = options;
    this.clearMarks(nodes);
    const { meter, frontier, nearest, marks, mark } = this;
    const { slots, distances } = meter;
    frontier.size = nearest.size = 0;
    for (const { slot, distance } of starts) {
      marks[slot] = mark;
      frontier.push(distance, slot);
      if (accepts === undefined || accepts(slot)) this.keep(slot, distance, ef);
    }
    for (let steps = 0; frontier.size > 0 && steps < maxSteps; steps++) {
      if (nearest.size === ef && frontier.keys[0] > -nearest.keys[0]) break;
      const from = frontier.pop();
      const list = nodes.list(from, level);
      const view = nodes.heap.view(list);
      let at = offsetOf(list) + LINK_BYTES;
      for (const end = at + nodes.degree(list) * LINK_BYTES; at < end; ) {
        let count = 0;
        for (; at < end && count < BATCH; at += LINK_BYTES) {
          const slot = int32At(view, at);
          slots[count] = slot;
          // With no branch, as the processor could not predict one.
          count += Number(marks[slot] !== mark);
          marks[slot] = mark;
        }
        meter.measure(count);
        for (let i = 0; i < count; i++) {
          const distance = distances[i];
          onVisit?.(level, from, slots[i], distance);
          if (nearest.size === ef && distance >= -nearest.keys[0]) continue;
          frontier.push(distance, slots[i]);
          if (accepts === undefined || accepts(slots[i])) this.keep(slots[i], distance, ef);
        }
      }
    }
    return this.drain();
  }

  /** The same from all nodes, with no graph. Those that tie with the last are given too. */
  scan(nodes: Nodes, ef: number, { accepts }: WalkOptions): Neighbour[] {
    const { meter, nearest } = this;
    const { slots, distances } = meter;
    const seen = new Float32Array(nodes.count).fill(Number.POSITIVE_INFINITY);
    nearest.size = 0;
    for (let slot = 0; slot < nodes.count; ) {
      let count = 0;
      while (slot < nodes.count && count < BATCH) slots[count++] = slot++;
      meter.measure(count);
      for (let i = 0; i < count; i++) {
        if ((nearest.size === ef && distances[i] > -nearest.keys[0]) || accepts?.(slots[i]) === false)
          continue;
        this.keep(slots[i], distances[i], ef);
        seen[slots[i]] = distances[i];
      }
    }
    const found: Neighbour[] = [];
    for (let slot = 0; slot < nodes.count && nearest.size > 0; slot++)
      if (seen[slot] <= -nearest.keys[0]) found.push({ slot, distance: seen[slot] });
    return found.sort((a, b) => a.distance - b.distance);
  }

  private keep(slot: number, distance: number, ef: number): void {
    const { nearest } = this;
    if (nearest.size < ef) nearest.push(-distance, slot);
    else if (distance < -nearest.keys[0]) nearest.replaceTop(-distance, slot);
  }

  private drain(): Neighbour[] {
    const { nearest } = this;
    const found: Neighbour[] = [];
    while (nearest.size > 0) {
      const distance = -nearest.keys[0];
      found.push({ slot: nearest.pop(), distance });
    }
    return found.reverse();
  }
}

let idle: Walker | undefined;

/** Lends the walker. Work that begins while it is out gets one of its own. */
export function withWalker<Result>(work: (walker: Walker) => Result): Result {
  const walker = idle ?? new Walker();
  idle = undefined;
  try {
    return work(walker);
  } finally {
    walker.meter.rest();
    idle = walker;
  }
}
