// What the two stream generators share.

import { between, counted, edgeInteger, integer, joined, maybe, mostly, oneOf, type Tree } from './harness';

export const MAX = 2n ** 64n - 1n;

const oddId = oneOf(
  ...[
    '',
    '-',
    '+',
    '1-',
    '-1',
    '1-2-3',
    '1--2',
    '1--0',
    '+1-+1',
    ' 1- 1',
    '01-01',
    '1 ',
    '1.0',
    '1-*-*',
    '*-1',
    '0-0',
  ],
  ...[`${MAX}-${MAX}`, `${MAX + 1n}`, `1--${2n ** 63n + 1n}`, `${'0'.repeat(126)}1`, `${'0'.repeat(127)}1`],
  joined(between(0, 9), '-', edgeInteger),
);

const plainId = oneOf(
  joined(between(0, 9), '-', between(0, 2)),
  joined(oneOf(3, 9), '-', between(0, 7)),
  between(0, 9),
);

export const id = mostly(plainId, plainId, oddId);
export const bound = mostly(oneOf(id, joined('(', id)), '-', '+', '(', '(0-0', `(${MAX}-${MAX}`, MAX);
export const policy = oneOf('KEEPREF', 'DELREF', 'ACKED');
export const deletion = [maybe(policy), 'IDS', counted(id), mostly([], policy)];

const threshold = (sign) => oneOf(['MAXLEN', sign, oneOf(integer, between(5, 20))], ['MINID', sign, id]);

export const trim = oneOf(threshold(maybe('=')), [threshold('~'), maybe('LIMIT', integer)]);

const isInteger = (tree: Tree) => typeof tree === 'string' && tree.startsWith('integer');
const VARYING = ['radix-tree-nodes', 'seen-time', 'active-time', 'idle', 'inactive'].map(
  (name) => `bulk ${name}`,
);

/** Tells apart only "never", recent and long ago. */
function roughly(leaf: Tree): Tree {
  const number = Number(String(leaf).split(' ')[1]);
  if (number < 0) return leaf;
  return number < 1_000_000 ? 'small' : 'large';
}

/**
 * Blurs the times in a reply: those named in a map, and the last but one in a row that ends with a time and a
 * delivery count. Also the count of tree nodes, where Russet follows Redis 8.10.
 */
export function withoutTimes(tree: Tree): Tree {
  if (typeof tree === 'string') return tree;
  const endsWithTime = tree.length <= 5 && isInteger(tree.at(-2) ?? '') && isInteger(tree.at(-1) ?? '');
  return tree.map((item, i) => {
    const isTime = (endsWithTime && i === tree.length - 2) || VARYING.includes(tree[i - 1] as string);
    return isTime && isInteger(item) ? roughly(item) : withoutTimes(item);
  });
}
