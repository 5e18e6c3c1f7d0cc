import { Slice } from '@russet/bytes/internals';
import type { Bytes } from '../tree/bytes';
import { Kind } from '../tree/kinds';
import type { Node } from '../tree/node';

/** The most of a string that is written in one step. */
const TEXT_STEP = 8192;

/** Writes values in some format. It keeps its place itself, so that a large one can be written a little at a time. */
export abstract class Serializer {
  /** The cursors of the open containers. */
  protected readonly open: Node[] = [];
  /** What is left of a long string. */
  private rest: Slice | undefined = undefined;
  private readonly slice = new Slice();

  constructor(readonly out: Bytes) {}

  protected abstract scalar(node: Node, packedAs: Kind): void;
  protected abstract beginText(length: number): void;
  protected abstract textPart(bytes: Uint8Array, start: number, end: number): void;
  protected abstract beginContainer(container: Node): void;
  protected endText(): void {}
  protected beginMember(_position: number): void {}
  protected endName(): void {}
  protected endContainer(_container: Node): void {}

  write(node: Node): void {
    this.begin(node);
    this.advance(Infinity);
  }

  begin(node: Node, packedAs = Kind.Mixed): void {
    if (node.isContainer) {
      this.beginContainer(node);
      this.open.push(node.members());
    } else if (node.type === 'string') {
      const text = node.text(this.slice);
      if (text.length <= TEXT_STEP) {
        this.text(text);
      } else {
        this.beginText(text.length);
        this.rest = node.text();
      }
    } else {
      this.scalar(node, packedAs);
    }
  }

  /** Goes on until `out` has `limit` bytes, and says whether any of the value is left. */
  advance(limit: number): boolean {
    const { open, out } = this;
    while (this.rest !== undefined || open.length > 0) {
      if (out.length >= limit) return true;
      if (this.rest !== undefined) {
        this.continueText(this.rest);
        continue;
      }
      const member = open[open.length - 1];
      if (member.next()) {
        this.beginMember(member.position);
        if (member.parentKind === Kind.Object) this.name(member.name(this.slice));
        this.begin(member, member.parentKind);
      } else {
        open.pop();
        this.endContainer(member.parent as Node);
      }
    }
    return false;
  }

  name(name: Slice): void {
    this.text(name);
    this.endName();
  }

  private text({ bytes, start, end }: Slice): void {
    this.beginText(end - start);
    for (let at = start; at < end; at += TEXT_STEP) this.textPart(bytes, at, Math.min(end, at + TEXT_STEP));
    this.endText();
  }

  private continueText(rest: Slice): void {
    const end = Math.min(rest.end, rest.start + TEXT_STEP);
    this.textPart(rest.bytes, rest.start, end);
    rest.start = end;
    if (rest.length > 0) return;
    this.rest = undefined;
    this.endText();
  }
}
