import { bytesToHex } from '@noble/hashes/utils.js';
import { displayName } from '../common/text';
import type { Field, Meaning, Page, Span, View } from './model';

/** Nodes are listed in windows of this many, so that a page shows its neighbours. */
const NODE_WINDOW = 8;

/** The text of an element, cut between characters if it is longer than `clip`. */
export function shown(bytes: Uint8Array, clip: number): string {
  if (bytes.length <= clip) return displayName(bytes);
  let end = clip;
  while (end > clip - 3 && (bytes[end] & 0xc0) === 0x80) end--;
  return `${displayName(bytes.subarray(0, end))}…`;
}

export function spacedHex(hex: string): string {
  return hex.replace(/..(?!$)/g, '$& ');
}

export function binary(value: number, digits: number): string {
  return value.toString(2).padStart(digits, '0');
}

export type Layout = Omit<Span, 'hex'>[];

export const data = (size: number, meaning: string) => ({ size, meaning, isFraming: false });
export const framing = (size: number, meaning: string) => ({ size, meaning, isFraming: true });

/** Cuts fields out of one block's bytes. */
export class FieldCutter {
  constructor(
    private readonly bytes: Uint8Array,
    private readonly clip = Number.POSITIVE_INFINITY,
  ) {}

  cut(offset: number, layout: Layout, about: Omit<Field, 'offset' | 'spans'>): Field {
    const spans: Span[] = [];
    let at = offset;
    for (const span of layout.filter(({ size }) => size > 0)) {
      spans.push({ ...span, hex: bytesToHex(this.bytes.subarray(at, at + Math.min(span.size, this.clip))) });
      at += span.size;
    }
    return { ...about, offset, spans };
  }

  /** The fields at the start of the block, each after the last. */
  header(...fields: [name: string, size: number, value: string | number, meaning: string][]): Field[] {
    let offset = 0;
    return fields.map(([name, size, value, meaning]) => {
      const about: Meaning = { name, role: 'header', group: 'header' };
      offset += size;
      return this.cut(offset - size, [data(size, meaning)], { ...about, value: `${value}` });
    });
  }

  terminator(): Field {
    const layout = [data(1, 'ff, which no element starts with')];
    return this.cut(this.bytes.length - 1, layout, {
      name: 'marker',
      role: 'header',
      group: 'end',
      value: 'ff',
    });
  }
}

/** A view that starts past the end gets the last page. */
export function pageOf({ from, count }: Pick<View, 'from' | 'count'>, total: number, unit: string): Page {
  const start = from < total ? from : Math.max(0, total - count);
  return { from: start, count: Math.min(count, total - start), total, unit };
}

export function onPage<Item>(items: readonly Item[], { from, count }: Page): Item[] {
  return items.slice(from, from + count);
}

export type Numbered<Node> = Node & { index: number; first: number };

/** Gives each node its index and the position of its first element, one at a time. */
export function* numbered<Node extends { count: number }>(nodes: Iterable<Node>): Generator<Numbered<Node>> {
  let index = 0;
  let first = 0;
  for (const node of nodes) {
    yield { ...node, index: index++, first };
    first += node.count;
  }
}

/** The last item that passes the test, without keeping the others. */
export function lastOf<Item>(items: Iterable<Item>, test = (_item: Item) => true): Item | undefined {
  let last: Item | undefined;
  for (const item of items) if (test(item)) last = item;
  return last;
}

/** The nodes that hold a page, and their neighbours, each with its own share of that page if it has one. */
export function nodesAround<Node extends Numbered<{ count: number }>>(nodes: Iterable<Node>, page: Page) {
  const end = page.from + page.count;
  let window: Node[] = [];
  for (const node of nodes) {
    if (node.first <= page.from && node.index % NODE_WINDOW === 0) window = [];
    if (window.length >= NODE_WINDOW && node.first >= end) break;
    window.push(node);
  }
  return window.map((node) => {
    const from = Math.max(page.from - node.first, 0);
    const count = Math.min(end - node.first, node.count) - from;
    return { node, share: count > 0 ? { ...page, from, count, total: node.count } : undefined };
  });
}
