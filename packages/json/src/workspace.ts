import type { Heap, Slice } from '@russet/bytes/internals';
import { CborReader } from './formats/cbor';
import { TextParser } from './formats/text-parser';
import { BASE_STEPS, MAX_DEPTH, STEPS_PER_BYTE } from './limits';
import { parsePath } from './path/parser';
import { Search } from './path/search';
import { simplePath } from './path/simple';
import type { Path } from './path/syntax';
import { Builder } from './tree/builder';
import { Bytes } from './tree/bytes';
import type { Document } from './tree/document';
import type { Kind } from './tree/kinds';

const KEPT_PATHS = 256;
const MAX_KEPT_PATH_BYTES = 256;

/** A value that was given as an argument. */
export interface Draft {
  readonly document: Document;
  readonly depth: number;
}

let workspaces: WeakMap<Heap, Workspace> | undefined;

/** The tools that the documents of one heap share. */
export class Workspace {
  readonly builder: Builder;
  /** For an `Editor`. */
  readonly work = new Bytes();
  /** For the text of a reply. */
  readonly out = new Bytes();
  /** For a save, which may come in the middle of a command. */
  readonly saved = new Bytes();
  private readonly paths = new Map<string, Path>();
  private readonly drafts: Document[] = [];

  private constructor(readonly heap: Heap) {
    this.builder = new Builder(heap);
  }

  static of(heap: Heap): Workspace {
    workspaces ??= new WeakMap();
    let workspace = workspaces.get(heap);
    if (workspace === undefined) {
      workspace = new Workspace(heap);
      workspaces.set(heap, workspace);
    }
    return workspace;
  }

  /** Valid for as long as `text` is. */
  path(text: Slice): Path {
    const simple = simplePath(text);
    if (simple !== undefined) return simple;
    if (text.length > MAX_KEPT_PATH_BYTES) return parsePath(text);
    const key = text.latin1();
    let path = this.paths.get(key);
    if (path === undefined) {
      path = parsePath(text);
      if (this.paths.size === KEPT_PATHS) this.paths.clear();
      this.paths.set(key, path);
    }
    return path;
  }

  fromText(text: Slice, maxDepth = MAX_DEPTH, precision?: Kind): Document {
    return new TextParser(this.builder, text, maxDepth, precision).parse();
  }

  fromCbor(bytes: Slice): Document {
    return new CborReader(this.builder, bytes).read();
  }

  /** For a document that has just been built. */
  draft(document: Document): Draft {
    return { document: this.borrow(document), depth: this.builder.deepest };
  }

  /** The document lasts until `finish`. */
  borrow(document: Document): Document {
    this.drafts.push(document);
    return document;
  }

  /** After each command, however it ended. */
  finish(): void {
    while (this.drafts.length > 0) this.drafts.pop()?.release(Infinity);
    this.work.clear();
    this.out.clear();
  }
}

export function searchOf(document: Document, isUnlimited = false): Search {
  return new Search(document.root, isUnlimited ? Infinity : BASE_STEPS + document.size * STEPS_PER_BYTE);
}
