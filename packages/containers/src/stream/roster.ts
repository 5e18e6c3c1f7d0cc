import { type BytesLike, Slice } from '@russet/bytes/internals';
import type { Instant } from '../instant';
import type { Footprint } from './footprint';
import { TreeImage } from './radix/image';
import { RadixTree } from './radix/radix-tree';

/** What the JavaScript objects of a tree take in V8. */
const TREE_OBJECT_BYTES = 320;

interface Labelled {
  /** The name, with one character per byte. */
  readonly label: string;
}

/** Members in the order of their names, each as it was at an instant. `next` passes over a newcomer with undefined. */
export interface RosterImage<Frozen> {
  readonly remaining: number;
  next(): Frozen | undefined;
}

function isNamed({ label }: Labelled, { bytes, start, end }: Slice): boolean {
  if (label.length !== end - start) return false;
  for (let i = 0; i < label.length; i++) if (label.charCodeAt(i) !== bytes[start + i]) return false;
  return true;
}

/** A stream's groups, or a group's consumers, by name. Most have one, so the radix tree is made for the second. */
export class Roster<Member extends Labelled> {
  private only: Member | undefined = undefined;
  private tree: RadixTree<Member> | undefined = undefined;

  constructor(private readonly footprint: Footprint) {}

  get size(): number {
    return this.tree?.size ?? (this.only === undefined ? 0 : 1);
  }

  /** @internal The number that the next member will have, for as long as it stays. Never 0. */
  get nextSlot(): number {
    return this.tree?.nextSlot ?? this.size + 1;
  }

  has(name: BytesLike): boolean {
    return this.tree?.has(name) ?? this.get(name) !== undefined;
  }

  get(name: BytesLike): Member | undefined {
    const { tree, only } = this;
    if (tree !== undefined) return tree.get(name);
    return only !== undefined && isNamed(only, Slice.from(name)) ? only : undefined;
  }

  /** In the order of their names. */
  values(): Member[] {
    return this.tree?.values() ?? (this.only === undefined ? [] : [this.only]);
  }

  /** @internal */
  inSlot(slot: number): Member | undefined {
    if (this.tree !== undefined) return this.tree.valueIn(slot);
    return slot === 1 ? this.only : undefined;
  }

  /** @internal */
  last(): Member | undefined {
    return this.tree === undefined ? this.only : this.tree.last();
  }

  /** @internal `name` is the member's, and must be new. */
  add(name: BytesLike, member: Member): void {
    if (this.tree === undefined) {
      const { only } = this;
      if (only === undefined) {
        this.only = member;
        return;
      }
      this.tree = new RadixTree<Member>(this.footprint).set(Slice.fromLatin1(only.label), only);
      this.only = undefined;
      this.footprint.account(TREE_OBJECT_BYTES);
    }
    this.tree.set(name, member);
  }

  /** @internal The name must be there. */
  delete(name: BytesLike): void {
    this.tree?.delete(name);
    this.only = undefined;
  }

  /** @internal For a roster that is being freed, and is not empty. */
  deleteLast(): void {
    this.tree?.deleteLast();
    this.only = undefined;
  }

  /** @internal A lone member is frozen at once. Any other is when it is first looked up, preserved or reached. */
  imageAt<Frozen>(instant: Instant | undefined, freeze: (member: Member) => Frozen): RosterImage<Frozen> {
    if (this.tree !== undefined) return new TreeImage(this.tree, instant, freeze);
    const frozen = this.values().map(freeze);
    return {
      get remaining() {
        return frozen.length;
      },
      next: () => frozen.pop(),
    };
  }

  /** @internal Call before changing a member that has not just been looked up. */
  preserve({ label }: Member): void {
    this.tree?.index.image?.preserve(Slice.fromLatin1(label));
  }

  /** @internal */
  preserveAll(): void {
    this.tree?.index.image?.preserveAll();
  }

  /** @internal */
  compact(): void {
    this.tree?.compact();
  }

  /** @internal */
  free(): void {
    if (this.tree === undefined) return;
    this.tree.free();
    this.footprint.account(-TREE_OBJECT_BYTES);
  }

  /** @internal */
  check(): void {
    this.tree?.check();
  }
}
