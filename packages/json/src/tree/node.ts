import { type Heap, type Int64, offsetOf, type Ref, readInt32, Slice } from '@russet/bytes/internals';
import {
  FALSE,
  FLOAT,
  INTEGER,
  LARGE,
  LARGE_COUNT,
  LARGE_INDEX,
  LARGE_ROOT,
  LINKED_STRING,
  NULL,
  readNumber,
  SMALL,
  SMALL_HEADER,
  SMALL_INTEGER,
  STRING,
  STRING_BLOCK,
  skip,
  skipMembers,
  textStart,
  UNSIGNED,
} from './encoding';
import { Kind } from './kinds';
import { Probe } from './name-index';
import { Descent, runStart } from './run';

export type JsonType = 'null' | 'boolean' | 'integer' | 'number' | 'string' | 'array' | 'object';

/** The positions that lead from the root to a value. Unlike a node, it outlasts changes to other values. */
export type Route = number[];

/** A value in a document, valid until the document changes. One from `members()` is a cursor that moves among them. */
export class Node {
  position = -1;
  /** Where the member begins: at its name, if it has one. */
  start: number;
  /** How many members follow in the same run. */
  private following = 0;

  constructor(
    readonly heap: Heap,
    public bytes: Uint8Array,
    public at: number,
    readonly parent: Node | undefined = undefined,
    /** Of the parent. */
    readonly parentKind = Kind.Mixed,
  ) {
    this.start = at;
  }

  get tag(): number {
    return this.bytes[this.at];
  }

  get end(): number {
    return skip(this.bytes, this.at);
  }

  get type(): JsonType {
    const { tag } = this;
    if (tag < SMALL_INTEGER) return 'string';
    if (tag < INTEGER) return tag < NULL ? 'integer' : tag < FALSE ? 'null' : 'boolean';
    if (tag < SMALL) return tag < FLOAT || tag === UNSIGNED ? 'integer' : 'number';
    if (tag === STRING || tag === LINKED_STRING) return 'string';
    return this.kind === Kind.Object ? 'object' : 'array';
  }

  get isContainer(): boolean {
    const { tag } = this;
    return tag >= SMALL && (tag < STRING || tag === LARGE);
  }

  get isNumber(): boolean {
    const { tag } = this;
    return tag < INTEGER ? tag >= SMALL_INTEGER && tag < NULL : tag < SMALL;
  }

  /** Of a container. */
  get kind(): Kind {
    return this.tag === LARGE ? this.bytes[this.at + 1] : this.tag - SMALL;
  }

  /** Of a container. */
  get count(): number {
    return this.tag === LARGE ? this.field(LARGE_COUNT) : this.bytes[this.at + 1];
  }

  get number(): Int64 {
    return readNumber(this.bytes, this.at);
  }

  /** The bytes of a string. */
  text(into = new Slice()): Slice {
    if (this.tag !== LINKED_STRING) return into.point(this.bytes, textStart(this.bytes, this.at), this.end);
    const block: Ref = this.field(STRING_BLOCK);
    return into.point(this.heap.bytes(block), offsetOf(block), offsetOf(block) + this.field(1));
  }

  /** Of a member of an object. */
  name(into = new Slice()): Slice {
    return into.point(this.bytes, textStart(this.bytes, this.start), this.at);
  }

  field(offset: number): number {
    return readInt32(this.bytes, this.at + offset);
  }

  /** A cursor before the first member of a container. */
  members(): Node {
    return new Node(this.heap, this.bytes, this.at, this, this.kind);
  }

  next(): boolean {
    if (this.following === 0) return this.seek(this.position + 1);
    this.following--;
    this.position++;
    this.land(this.end);
    return true;
  }

  /** Says whether there is a member at that position. */
  seek(position: number): boolean {
    const parent = this.parent as Node;
    const { count } = parent;
    if (position >= count) return false;
    const ahead = position - this.position;
    if (ahead > 0 && ahead <= this.following) {
      this.following -= ahead;
      this.land(skipMembers(this.bytes, this.start, ahead, this.parentKind));
    } else if (parent.tag === LARGE) {
      const leaf = new Descent(parent.field(LARGE_ROOT), position, count).toLeaf(this.heap);
      this.bytes = this.heap.bytes(leaf.run);
      this.following = leaf.count - leaf.position - 1;
      this.land(skipMembers(this.bytes, runStart(leaf.run), leaf.position, this.parentKind));
    } else {
      this.following = count - position - 1;
      this.land(skipMembers(this.bytes, parent.at + SMALL_HEADER, position, this.parentKind));
    }
    this.position = position;
    return true;
  }

  child(position: number): Node | undefined {
    const child = this.members();
    return child.seek(position) ? child : undefined;
  }

  /** Of an object. */
  member(name: Slice): Node | undefined {
    const member = this.members();
    if (this.tag === LARGE) {
      const probe = new Probe(this.heap, this.field(LARGE_INDEX), name);
      for (let position = probe.next(); position >= 0; position = probe.next()) {
        if (member.seek(position) && member.isNamed(name)) return member;
      }
    } else {
      while (member.next()) if (member.isNamed(name)) return member;
    }
    return undefined;
  }

  isNamed(name: Slice): boolean {
    const start = textStart(this.bytes, this.start);
    return this.at - start === name.length && name.matchesAt(this.bytes, start);
  }

  route(): Route {
    if (this.parent === undefined) return [];
    const route = this.parent.route();
    route.push(this.position);
    return route;
  }

  /** The same value, where the cursor cannot move it. */
  detached(): Node {
    return new Node(this.heap, this.bytes, this.at);
  }

  private land(start: number): void {
    this.start = start;
    this.at = this.parentKind === Kind.Object ? skip(this.bytes, start) : start;
  }
}
