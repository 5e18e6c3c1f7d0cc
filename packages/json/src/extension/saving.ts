// Versions 0, 2 and 3 of Redis's format for JSON, and 4, which is CBOR.

import { type Heap, invariant, type Slice } from '@russet/bytes/internals';
import type { ImageWriter, LongString, ModuleImage, ModuleReader, ModuleWriter } from '@russet/rdb';
import { refuse } from '../errors';
import { CborWriter } from '../formats/cbor';
import type { Serializer } from '../formats/serializer';
import { TextPrinter } from '../formats/text-printer';
import { isUtf8 } from '../formats/utf8';
import { MAX_STORED_DEPTH } from '../limits';
import type { Builder } from '../tree/builder';
import { Bytes } from '../tree/bytes';
import type { Document } from '../tree/document';
import { FALSE, NULL, TRUE } from '../tree/encoding';
import { Kind } from '../tree/kinds';
import type { Node } from '../tree/node';
import { Workspace } from '../workspace';

export const TEXT_VERSION = 3;
export const CBOR_VERSION = 4;
const PIECE_BYTES = 32 * 1024;

/** The numbers that open the nodes of version 0. */
enum Item {
  Null = 1,
  String = 2,
  Float = 4,
  Integer = 8,
  Boolean = 16,
  Object = 32,
  Array = 64,
  Name = 128,
}

function serializerFor(version: number, out: Bytes): Serializer {
  return version === CBOR_VERSION ? new CborWriter(out) : new TextPrinter(out, undefined, true);
}

export function save(document: Document, output: ModuleWriter): void {
  const { saved } = Workspace.of(document.heap);
  serializerFor(output.version, saved.clear()).write(document.root);
  output.string(saved.slice());
  saved.clear();
}

export function imageOf(document: Document): ModuleImage {
  const root = document.frozen();
  return {
    *write(output: ImageWriter) {
      const text = new Pieces(root, output.version);
      yield* text.measure();
      output.longString(text);
      yield;
    },
    close: () => document.thaw(),
  };
}

/** A frozen document as one string. Its pieces are made again when they are asked for, and none is kept. */
class Pieces implements LongString {
  length = 0;
  pieceCount = 0;
  firstNeeded = 0;
  private readonly out = new Bytes();
  private serializer: Serializer | undefined = undefined;
  /** The piece in `out`. */
  private index = -1;
  private hasMore = true;

  constructor(
    private readonly root: Node,
    private readonly version: number,
  ) {}

  /** The file has the length before the bytes. */
  *measure(): Generator<void> {
    while (this.hasMore) {
      this.length += this.piece(this.pieceCount++).length;
      yield;
    }
  }

  piece(index: number): Slice {
    const { out } = this;
    if (index === this.index) return out.slice();
    invariant(index === 0 || index === this.index + 1, 'pieces are read in order');
    out.length = 0;
    if (index === 0 || this.serializer === undefined) {
      this.serializer = serializerFor(this.version, out);
      this.serializer.begin(this.root);
    }
    this.hasMore = this.serializer.advance(PIECE_BYTES);
    this.index = index;
    return out.slice();
  }
}

export function load(input: ModuleReader, heap: Heap): Document {
  const space = Workspace.of(heap);
  if (input.version === 0) return space.builder.build(() => readNode(input, space.builder));
  if (input.version === 1) refuse('no Redis has written version 1');
  if (input.version === CBOR_VERSION) return space.fromCbor(input.view());
  const body = input.view();
  // Version 2 may name an index of the search module.
  if (input.version < TEXT_VERSION && input.unsigned() !== 0) {
    input.string();
    input.string();
  }
  return space.fromText(body, MAX_STORED_DEPTH);
}

function readNode(input: ModuleReader, builder: Builder): void {
  const item = input.unsigned();
  if (item === Item.Null) builder.constant(NULL);
  else if (item === Item.Boolean) builder.constant(input.string().is('1') ? TRUE : FALSE);
  else if (item === Item.String) builder.string(readText(input));
  else if (item === Item.Integer) builder.integer(input.signed());
  else if (item === Item.Float) {
    const value = input.double();
    builder.float(Number.isFinite(value) ? value : refuse('a number is not finite'));
  } else if (item === Item.Object || item === Item.Array) {
    if (builder.depth === MAX_STORED_DEPTH) refuse('the document is nested too deeply');
    builder.open(item === Item.Object ? Kind.Object : undefined);
    for (let left = Number(input.unsigned()); left > 0; left--) {
      if (item === Item.Object)
        builder.name(input.unsigned() === Item.Name ? readText(input) : refuse('a member has no name'));
      readNode(input, builder);
    }
    builder.close();
  } else refuse(`no node is of the type ${item}`);
}

function readText(input: ModuleReader): Slice {
  const text = input.string();
  return isUtf8(text) ? text : refuse('a string is not UTF-8');
}
