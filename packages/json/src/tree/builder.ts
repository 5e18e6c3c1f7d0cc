import { type Heap, type Int64, type Ref, Slice, writeInt32 } from '@russet/bytes/internals';
import { Bytes } from './bytes';
import { Document } from './document';
import { Editor } from './editor';
import {
  encodeFloat,
  encodeInteger,
  encodeLarge,
  encodeLinkedString,
  encodeSmallHeader,
  encodeString,
  LARGE_INDEX,
  LARGE_ROOT,
  MAX_RUN_BYTES,
  MAX_RUN_MEMBERS,
  SMALL_HEADER,
  skip,
  smallHeader,
} from './encoding';
import { indexOfNames } from './indexing';
import { Kind, withFloat, withInteger } from './kinds';
import { Node } from './node';
import { newRun, rootOver } from './run-edit';

/** A container that is being filled. Its latest members wait after its header, and the earlier ones are in runs. */
class Frame {
  start = 0;
  /** Undefined until an array's first element decides it. */
  kind: Kind | undefined = undefined;
  count = 0;
  waiting = 0;
  /** Where the member that is being added begins. */
  member = 0;
  runs: Ref[] | undefined = undefined;
}

/** Makes documents from their values in order. A name comes before each value of an object. */
export class Builder {
  /** How many containers are open. */
  depth = 0;
  /** The most that were open at once in the last document. */
  deepest = 0;
  private document: Document;
  private readonly out = new Bytes();
  /** The first stands for the document itself. */
  private readonly frames = [new Frame()];
  private frame = this.frames[0];
  private readonly nameMarks: number[] = [];

  constructor(private readonly heap: Heap) {
    this.document = new Document(heap);
  }

  /** The kind of the open container. */
  get kind(): Kind | undefined {
    return this.frame.kind;
  }

  /** `fill` adds one value. If it throws, nothing is left behind. */
  build(fill: () => void): Document {
    const { out, frames } = this;
    const document = new Document(this.heap);
    this.document = document;
    this.frame = frames[0];
    this.frame.kind = Kind.Mixed;
    this.depth = this.deepest = 0;
    try {
      fill();
      document.setRoot(out.bytes, 0, out.length);
      return document;
    } catch (error) {
      document.freeLinks(out.bytes, 0, out.length);
      for (const { runs = [] } of frames.slice(1, this.depth + 1))
        for (const run of runs) document.freeTree(run, true);
      throw error;
    } finally {
      out.clear();
    }
  }

  /** `NULL`, `FALSE` or `TRUE`. */
  constant(tag: number): void {
    this.out.byte(tag);
    this.added(Kind.Mixed);
  }

  integer(value: Int64): void {
    encodeInteger(this.out, value);
    this.added(withInteger(this.frame.kind, value));
  }

  float(value: number): void {
    encodeFloat(this.out, value);
    this.added(withFloat(this.frame.kind, value));
  }

  string({ bytes, start, end }: Slice): void {
    if (end - start <= MAX_RUN_BYTES) encodeString(this.out, bytes, start, end);
    else encodeLinkedString(this.out, end - start, this.document.allocateCopy(bytes, start, end));
    this.added(Kind.Mixed);
  }

  name({ bytes, start, end }: Slice): void {
    // Room comes first, so that a failure leaves whole values to look through for links.
    this.out.reserve(end - start + 5);
    encodeString(this.out, bytes, start, end);
  }

  /** Opens an object, or an array of at least that kind. */
  open(kind: Kind | undefined): void {
    const { out } = this;
    this.frames[++this.depth] ??= new Frame();
    const frame = this.frames[this.depth];
    this.frame = frame;
    this.deepest = Math.max(this.deepest, this.depth);
    frame.start = out.length;
    frame.kind = kind;
    frame.count = frame.waiting = 0;
    frame.runs = undefined;
    encodeSmallHeader(out, Kind.Mixed, 0, 0);
    frame.member = out.length;
  }

  /** Makes an array that is still empty one of floats. */
  pack(kind: Kind): void {
    this.frame.kind ??= kind;
  }

  close(): void {
    const { out, frame, document } = this;
    const { start, count, kind = Kind.Mixed } = frame;
    const length = out.length - start - SMALL_HEADER;
    let hasRepeats = false;
    if (frame.runs === undefined && length <= MAX_RUN_BYTES) {
      writeInt32(out.bytes, start, smallHeader(kind, count, length));
      hasRepeats = kind === Kind.Object && this.repeatsName(start + SMALL_HEADER, count);
    } else {
      const root = rootOver(document, this.flush(out.length, frame.waiting));
      frame.runs = [root];
      out.length = start;
      encodeLarge(out, kind, count, root, 0);
      // Until it has its index, the container is not a whole value.
      out.length = start;
      const index = kind === Kind.Object ? indexOfNames(document, new Node(this.heap, out.bytes, start)) : 0;
      hasRepeats = kind === Kind.Object && index === 0;
      if (!hasRepeats) {
        writeInt32(out.bytes, start + LARGE_INDEX, index);
        out.length = skip(out.bytes, start);
      }
    }
    if (hasRepeats) this.dropRepeats(start);
    this.frame = this.frames[--this.depth];
    this.added(Kind.Mixed);
  }

  private added(kind: Kind): void {
    const { out, frame } = this;
    if (this.depth === 0) return;
    if (frame.kind !== Kind.Object) frame.kind = kind;
    const isFull =
      frame.waiting === MAX_RUN_MEMBERS || out.length - frame.start - SMALL_HEADER > MAX_RUN_BYTES;
    if (isFull && frame.waiting > 0) this.flush(frame.member, frame.waiting);
    frame.count++;
    frame.waiting++;
    frame.member = out.length;
  }

  /** Moves the waiting members before `end` to a run. */
  private flush(end: number, count: number): Ref[] {
    const { out, frame } = this;
    const first = frame.start + SMALL_HEADER;
    frame.runs ??= [];
    frame.runs.push(newRun(this.document, new Slice(out.bytes, first, end), count, 0));
    out.bytes.copyWithin(first, end, out.length);
    out.length -= end - first;
    frame.waiting = 0;
    return frame.runs;
  }

  /** Whether a small object may have a name twice. */
  private repeatsName(at: number, count: number): boolean {
    const { bytes } = this.out;
    const marks = this.nameMarks;
    for (let i = 0; i < count; i++) {
      const end = skip(bytes, at);
      let mark = 0;
      while (at < end) mark = (Math.imul(mark, 257) + bytes[at++]) & 0x3fffffff;
      for (let j = 0; j < i; j++) if (marks[j] === mark) return true;
      marks[i] = mark;
      at = skip(bytes, end);
    }
    return false;
  }

  /** A repeated name keeps its first place and its last value. */
  private dropRepeats(start: number): void {
    const { out, document, frame } = this;
    const object = new Node(this.heap, out.bytes, start);
    const work = new Bytes();
    const unique = new Document(this.heap);
    const editor = new Editor(unique, work);
    encodeSmallHeader(work, Kind.Object, 0, 0);
    unique.setRoot(work.bytes, 0, work.length);
    try {
      for (const member = object.members(); member.next(); ) {
        const known = unique.root.member(member.name());
        if (known) editor.replace(known, member);
        else editor.addMember(unique.root, member.name(), member);
      }
      const { bytes, at, end } = unique.root;
      out.reserve(end - at);
      if (frame.runs) document.freeTree(object.field(LARGE_ROOT), true);
      else document.freeLinks(out.bytes, start, out.length);
      out.length = start;
      out.add(bytes, at, end);
      document.takeLinks(unique);
    } finally {
      unique.release(Infinity);
    }
  }
}
