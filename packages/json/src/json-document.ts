import { type BytesLike, Heap, requireWhole, Slice } from '@russet/bytes/internals';
import { Change } from './change';
import { describeDocument, type JsonDescription } from './describe';
import { CborWriter } from './formats/cbor';
import { addPlain, type JsonValue, toPlain } from './formats/plain';
import { exactText } from './outline';
import type { Path } from './path/syntax';
import { Bytes } from './tree/bytes';
import { checkDocument } from './tree/check';
import type { Document } from './tree/document';
import { type Draft, searchOf, Workspace } from './workspace';

/**
 * A JSON value outside the JavaScript heap, read and changed through JSONPath. Where a method gives a result for
 * each match, that is undefined for a value of the wrong type. Refusals are `JsonError`s.
 */
export class JsonDocument {
  private readonly space = Workspace.of(new Heap());
  private readonly document: Document;

  constructor(value: JsonValue = null) {
    this.document = this.build(value);
  }

  /** Unlike `JSON.parse`, it keeps 64-bit integers, `1.0`, and the order of all names. */
  static parse(text: BytesLike): JsonDocument {
    const parsed = new JsonDocument();
    parsed.document.take(parsed.space.fromText(Slice.from(text)));
    return parsed;
  }

  static fromCbor(bytes: Uint8Array): JsonDocument {
    const read = new JsonDocument();
    read.document.take(read.space.fromCbor(Slice.from(bytes)));
    return read;
  }

  /** The bytes of its blocks. */
  get memory(): number {
    return this.document.size;
  }

  /** Every value that the path matches. */
  get(path = '$'): JsonValue[] {
    const values: JsonValue[] = [];
    const search = searchOf(this.document);
    search.each(this.path(path), (node) => {
      search.keep();
      values.push(toPlain(node));
    });
    return values;
  }

  /** Replaces each match, or adds the member that the last step names. Says whether it did. */
  set(path: string, value: JsonValue): boolean {
    return this.change((change) => change.set(change.places(this.path(path)), this.draft(value)));
  }

  /** Applies a JSON Merge Patch (RFC 7396) to each match. */
  merge(path: string, patch: JsonValue): boolean {
    return this.change((change) => change.merge(change.places(this.path(path)), this.draft(patch)));
  }

  /** Returns how many values went. The last member of an object takes the place of one that is deleted. */
  delete(path: string): number {
    if (this.path(path).segments.length === 0) throw new RangeError('The root cannot be deleted');
    return this.change((change) => change.delete(this.path(path)));
  }

  /** Gives the new numbers. */
  increment(path: string, amount: number | bigint = 1): (number | bigint | undefined)[] {
    const operand = () => this.draft(amount).document.root;
    return this.change((change) =>
      change.calculate(this.path(path), 'add', operand, true).map((sum) => sum?.value),
    );
  }

  /** Adds to the end of each array, and gives the new lengths. */
  push(path: string, ...values: JsonValue[]): (number | undefined)[] {
    return this.change((change) =>
      change.insert(
        this.path(path),
        undefined,
        values.map((value) => this.draft(value)),
      ),
    );
  }

  /** Takes an element from each array, by default the last. */
  pop(path: string, index = -1): (JsonValue | undefined)[] {
    requireWhole(index, 'index');
    return this.change((change) =>
      change.pop(this.path(path), index).map((node) => (node ? toPlain(node) : undefined)),
    );
  }

  toString(): string {
    return String(exactText(this.document.root));
  }

  toJSON(): JsonValue {
    return toPlain(this.document.root);
  }

  /** As Redis 8.8 saves it. */
  toCbor(): Uint8Array {
    const writer = new CborWriter(new Bytes());
    writer.write(this.document.root);
    return writer.out.slice().toBytes();
  }

  describe(): JsonDescription {
    return describeDocument(this.document);
  }

  /** Throws if an invariant is broken. */
  check(): void {
    checkDocument(this.document);
  }

  private path(text: string): Path {
    return this.space.path(Slice.from(text));
  }

  private build(value: JsonValue): Document {
    return this.space.builder.build(() => addPlain(this.space.builder, value));
  }

  private draft(value: JsonValue): Draft {
    return this.space.draft(this.build(value));
  }

  private change<Result>(make: (change: Change) => Result): Result {
    const { space } = this;
    try {
      return make(
        new Change(space, this.document, {
          isReplaying: false,
          reserve: (bytes) => space.heap.ensureRoom(bytes),
        }),
      );
    } finally {
      space.finish();
    }
  }
}
