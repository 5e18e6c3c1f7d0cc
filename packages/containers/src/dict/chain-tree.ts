import { type Heap, invariant, type Ref, Slice, scratch } from '@russet/bytes/internals';
import { readKey } from './entry';

/** Shared, since one for each structure would keep dropped pages alive. */
const probe = scratch(() => new Slice());

interface TreeNode {
  entry: Ref;
  red: boolean;
  left: TreeNode | undefined;
  right: TreeNode | undefined;
}

export interface ChainTreeNode {
  readonly entry: Ref;
  readonly red: boolean;
  readonly left: ChainTreeNode | undefined;
  readonly right: ChainTreeNode | undefined;
}

/** A left-leaning red-black tree over the entries of one long chain, ordered by key. */
export class ChainTree {
  size = 0;
  private root: TreeNode | undefined = undefined;

  constructor(private readonly heap: Heap) {}

  /** For drawing it. */
  get top(): ChainTreeNode | undefined {
    return this.root;
  }

  find(key: Slice): Ref {
    return this.nodeOf(key)?.entry ?? 0;
  }

  /** The entry with the greatest key below `key`, or 0. */
  before(key: Slice): Ref {
    let found = 0;
    for (let node = this.root; node !== undefined; ) {
      const isBelow = this.order(key, node) > 0;
      if (isBelow) found = node.entry;
      node = isBelow ? node.right : node.left;
    }
    return found;
  }

  add(key: Slice, entry: Ref): void {
    this.root = this.addBelow(this.root, key, entry);
    this.root.red = false;
    this.size++;
  }

  /** Points the node of `key`, which must be present, at a moved entry. */
  replace(key: Slice, entry: Ref): void {
    (this.nodeOf(key) as TreeNode).entry = entry;
  }

  /** `key` must be present. */
  remove(key: Slice): void {
    const root = this.root as TreeNode;
    if (!isRed(root.left)) root.red = true;
    this.root = this.removeBelow(root, key);
    if (this.root !== undefined) this.root.red = false;
    this.size--;
  }

  /** Checks the colours, and returns the entries in order. */
  check(): Ref[] {
    const entries: Ref[] = [];
    const blackHeight = (node: TreeNode | undefined): number => {
      if (node === undefined) return 0;
      invariant(!isRed(node.right) && !(node.red && isRed(node.left)), 'red links lean left, one at a time');
      const height = blackHeight(node.left);
      entries.push(node.entry);
      invariant(blackHeight(node.right) === height, 'every path has as many black nodes');
      return node.red ? height : height + 1;
    };
    blackHeight(this.root);
    invariant(entries.length === this.size, 'the tree counts its nodes');
    return entries;
  }

  private order(key: Slice, node: TreeNode): number {
    return key.compare(readKey(this.heap, node.entry, probe));
  }

  private nodeOf(key: Slice): TreeNode | undefined {
    let node = this.root;
    while (node !== undefined) {
      const order = this.order(key, node);
      if (order === 0) break;
      node = order < 0 ? node.left : node.right;
    }
    return node;
  }

  private addBelow(node: TreeNode | undefined, key: Slice, entry: Ref): TreeNode {
    if (node === undefined) return { entry, red: true, left: undefined, right: undefined };
    if (this.order(key, node) < 0) node.left = this.addBelow(node.left, key, entry);
    else node.right = this.addBelow(node.right, key, entry);
    return rebalance(node);
  }

  private removeBelow(node: TreeNode, key: Slice): TreeNode | undefined {
    if (this.order(key, node) < 0) {
      node = reddenLeft(node);
      node.left = this.removeBelow(node.left as TreeNode, key);
      return rebalance(node);
    }
    if (isRed(node.left)) node = rotateRight(node);
    if (node.right === undefined) return undefined;
    node = reddenRight(node);
    const right = node.right as TreeNode;
    if (this.order(key, node) === 0) {
      let least = right;
      while (least.left !== undefined) least = least.left;
      node.entry = least.entry;
      node.right = removeLeast(right);
    } else {
      node.right = this.removeBelow(right, key);
    }
    return rebalance(node);
  }
}

function isRed(node: TreeNode | undefined): boolean {
  return node?.red === true;
}

function rotateLeft(node: TreeNode): TreeNode {
  const top = node.right as TreeNode;
  node.right = top.left;
  top.left = node;
  top.red = node.red;
  node.red = true;
  return top;
}

function rotateRight(node: TreeNode): TreeNode {
  const top = node.left as TreeNode;
  node.left = top.right;
  top.right = node;
  top.red = node.red;
  node.red = true;
  return top;
}

function flipColours(node: TreeNode): void {
  for (const each of [node, node.left, node.right] as TreeNode[]) each.red = !each.red;
}

function rebalance(node: TreeNode): TreeNode {
  if (isRed(node.right) && !isRed(node.left)) node = rotateLeft(node);
  if (isRed(node.left) && isRed(node.left?.left)) node = rotateRight(node);
  if (isRed(node.left) && isRed(node.right)) flipColours(node);
  return node;
}

/** A removal may only descend to a node that is red or has a red child. */
function reddenLeft(node: TreeNode): TreeNode {
  if (isRed(node.left) || isRed(node.left?.left)) return node;
  flipColours(node);
  if (!isRed(node.right?.left)) return node;
  node.right = rotateRight(node.right as TreeNode);
  node = rotateLeft(node);
  flipColours(node);
  return node;
}

function reddenRight(node: TreeNode): TreeNode {
  if (isRed(node.right) || isRed(node.right?.left)) return node;
  flipColours(node);
  if (!isRed(node.left?.left)) return node;
  node = rotateRight(node);
  flipColours(node);
  return node;
}

function removeLeast(node: TreeNode): TreeNode | undefined {
  if (node.left === undefined) return undefined;
  node = reddenLeft(node);
  node.left = removeLeast(node.left as TreeNode);
  return rebalance(node);
}
