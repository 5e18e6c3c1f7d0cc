import type { Frame } from '@russet/resp';
import type { RawReply } from '../../support';

/** A reply as nested arrays of text, each leaf led by its type: `['array', 'bulk a', 'integer 1']`. */
export type Tree = string | Tree[];

/** Reduces a reply to the part on which both servers must agree. */
export type Normaliser = (reply: Tree) => unknown;

export function toTree(frame: Frame): Tree {
  if ('items' in frame) return [frame.type, ...frame.items.map(toTree)];
  if ('bytes' in frame) return `${frame.type} ${Buffer.from(frame.bytes).toString('latin1')}`;
  if (frame.type === 'null') return 'null';
  return `${frame.type} ${frame.type === 'double' ? frame.text : frame.value}`;
}

export function mapLeaves(tree: Tree, change: (leaf: string) => string): Tree {
  return typeof tree === 'string' ? change(tree) : tree.map((item) => mapLeaves(item, change));
}

/** Sorts every aggregate. With `pairs`, flat keys and values stay together, as a map's always do. */
function sorted(tree: Tree, pairs: boolean): Tree {
  if (typeof tree === 'string') return tree;
  const [type, ...items] = tree;
  const isFlat = items.every((item) => typeof item === 'string');
  const width = type === 'map' || (pairs && isFlat) ? 2 : 1;
  const groups: Tree[] = [];
  for (let i = 0; i < items.length; i += width)
    groups.push(items.slice(i, i + width).map((item) => sorted(item, pairs)));
  return [type, groups.sort()];
}

/** These have names so that a transcript can refer to them. */
export const NORMALISERS = {
  unordered: (reply) => sorted(reply, false),
  unorderedPairs: (reply) => sorted(reply, true),
  /** Types and lengths of aggregates, without the values. */
  shape: (reply) => mapLeaves(reply, (leaf) => leaf.split(' ', 1)[0]),
  /** Positive integers count as equal: for times to live and idle times. */
  timed: (reply) => mapLeaves(reply, (leaf) => leaf.replace(/^integer [1-9]\d*$/, 'positive')),
  /** Any reply but an error. */
  succeeds: () => 'success',
} satisfies Record<string, Normaliser>;

export type Comparison = 'exact' | keyof typeof NORMALISERS | Normaliser;

/** What is compared of a reply. Errors and nulls are always taken byte for byte. */
export function essence({ raw, frame }: RawReply, comparison: Comparison, isExec = false): string {
  const reply = isExec && 'items' in frame ? frame.items[0] : frame;
  if (comparison === 'exact' || reply.type === 'error') return raw;
  if (reply.type === 'null' && comparison !== 'succeeds' && typeof comparison !== 'function') return raw;
  const normalise = typeof comparison === 'function' ? comparison : NORMALISERS[comparison];
  return JSON.stringify(normalise(toTree(reply)));
}
