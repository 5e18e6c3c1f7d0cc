// An AVL tree through the nodes' records, in the order of their names. Each change gives the subtree's new root.

import { invariant, type Slice } from '@russet/bytes/internals';
import { Field, NONE, type Nodes } from './nodes';

type Side = Field.Left | Field.Right;

const sideFor = (order: number): Side => (order < 0 ? Field.Left : Field.Right);
const opposite = (side: Side): Side => (side === Field.Left ? Field.Right : Field.Left);

export function findName(nodes: Nodes, root: number, name: Slice): number {
  let slot = root;
  while (slot !== NONE) {
    const order = name.compare(nodes.name(slot));
    if (order === 0) break;
    slot = nodes.get(slot, sideFor(order));
  }
  return slot;
}

/** The name must be new. */
export function insertName(nodes: Nodes, root: number, slot: number, name: Slice): number {
  if (root === NONE) {
    nodes.set(slot, Field.Left, NONE);
    return withChild(nodes, slot, Field.Right, NONE);
  }
  const side = sideFor(name.compare(nodes.name(root)));
  return balanced(nodes, root, side, insertName(nodes, nodes.get(root, side), slot, name));
}

export function removeName(nodes: Nodes, root: number, name: Slice): number {
  const order = name.compare(nodes.name(root));
  const side = sideFor(order);
  if (order !== 0) return balanced(nodes, root, side, removeName(nodes, nodes.get(root, side), name));
  const right = nodes.get(root, Field.Right);
  if (right === NONE) return nodes.get(root, Field.Left);
  let next = right;
  while (nodes.get(next, Field.Left) !== NONE) next = nodes.get(next, Field.Left);
  const rest = removeName(nodes, right, nodes.name(next));
  nodes.set(next, Field.Left, nodes.get(root, Field.Left));
  return balanced(nodes, next, Field.Right, rest);
}

/** Before the record of `from` moves to the slot `to`. */
export function moveName(nodes: Nodes, root: number, from: number, to: number): number {
  if (root === from) return to;
  const side = sideFor(nodes.name(from).compare(nodes.name(root)));
  nodes.set(root, side, moveName(nodes, nodes.get(root, side), from, to));
  return root;
}

/** The slots in the order of their names, beginning with the first that is not below `least`. */
export function* slotsByName(nodes: Nodes, root: number, least?: Slice): Generator<number> {
  const waiting: number[] = [];
  for (let slot = root; slot !== NONE || waiting.length > 0; ) {
    if (slot === NONE) {
      slot = waiting.pop() as number;
      yield slot;
    } else if (least === undefined || least.compare(nodes.name(slot)) <= 0) {
      waiting.push(slot);
      slot = nodes.get(slot, Field.Left);
      continue;
    }
    slot = nodes.get(slot, Field.Right);
  }
}

export function checkNames(nodes: Nodes, root: number): void {
  let previous: Slice | undefined;
  let count = 0;
  for (const slot of slotsByName(nodes, root)) {
    const name = nodes.name(slot);
    invariant(
      slot < nodes.count && (previous === undefined || previous.compare(name) < 0),
      'names are in order',
    );
    const [left, right] = [heightOn(nodes, slot, Field.Left), heightOn(nodes, slot, Field.Right)];
    invariant(nodes.get(slot, Field.Height) === Math.max(left, right) + 1, 'a name knows its height');
    invariant(Math.abs(left - right) <= 1, 'the tree of names is balanced');
    previous = name;
    count++;
  }
  invariant(count === nodes.count, 'every node is in the tree of names');
}

function heightOn(nodes: Nodes, slot: number, side: Side): number {
  const child = nodes.get(slot, side);
  return child === NONE ? 0 : nodes.get(child, Field.Height);
}

function withChild(nodes: Nodes, slot: number, side: Side, child: number): number {
  nodes.set(slot, side, child);
  nodes.set(
    slot,
    Field.Height,
    Math.max(heightOn(nodes, slot, Field.Left), heightOn(nodes, slot, Field.Right)) + 1,
  );
  return slot;
}

/** Lifts the child on that side. */
function rotated(nodes: Nodes, slot: number, side: Side): number {
  const child = nodes.get(slot, side);
  return withChild(
    nodes,
    child,
    opposite(side),
    withChild(nodes, slot, side, nodes.get(child, opposite(side))),
  );
}

function balanced(nodes: Nodes, slot: number, side: Side, child: number): number {
  withChild(nodes, slot, side, child);
  const lean = heightOn(nodes, slot, Field.Right) - heightOn(nodes, slot, Field.Left);
  if (Math.abs(lean) <= 1) return slot;
  const outer = sideFor(lean);
  const inner = opposite(outer);
  const tall = nodes.get(slot, outer);
  if (heightOn(nodes, tall, inner) > heightOn(nodes, tall, outer))
    nodes.set(slot, outer, rotated(nodes, tall, inner));
  return rotated(nodes, slot, outer);
}
