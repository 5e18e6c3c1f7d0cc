// What a tool needs to show a document as a tree.

import { readInt32, type Slice } from '@russet/bytes/internals';
import { TextPrinter } from './formats/text-printer';
import { parsePath } from './path/parser';
import type { Visitor } from './path/search';
import { Bytes } from './tree/bytes';
import type { Document } from './tree/document';
import { DECIMAL, INTEGER, LARGE, LARGE_ROOT, LINKED_STRING, SMALL_HEADER } from './tree/encoding';
import { Kind } from './tree/kinds';
import type { Node } from './tree/node';
import { Descent, entriesOf, heightOf, LINK_BYTES, runLength, runStart } from './tree/run';
import { searchOf } from './workspace';

export interface ValueLayout {
  form: 'tag' | 'integer' | 'decimal' | 'float' | 'string' | 'block' | 'small' | 'large';
  /** Where the value's own bytes end. Those of a small container are only its header. */
  end: number;
  /** How Redis packs an array of numbers, such as `I16` or `F32`. */
  packedAs?: string;
}

/** Neighbours in a B-tree, with the members under each. */
export interface RunLevel {
  runs: { members: number; bytes: number }[];
  taken: number;
}

export function layoutOf(node: Node): ValueLayout {
  const { tag, type, end } = node;
  if (node.isContainer) {
    const packedAs = node.kind > Kind.Mixed ? Kind[node.kind] : undefined;
    return tag === LARGE
      ? { form: 'large', end, packedAs }
      : { form: 'small', end: node.at + SMALL_HEADER, packedAs };
  }
  if (type === 'string') return { form: tag === LINKED_STRING ? 'block' : 'string', end };
  if (type === 'number') return { form: tag >= DECIMAL ? 'decimal' : 'float', end };
  return { form: tag < INTEGER ? 'tag' : 'integer', end };
}

/** With all the digits of packed floats, which JSON.GET shortens. */
export function exactText(node: Node): Slice {
  const printer = new TextPrinter(new Bytes(), undefined, true);
  printer.write(node);
  return printer.out.slice();
}

/** The way down to a member of a large container, from the root run to a leaf. For any other value there is none. */
export function runsAbove({ heap, parent, position }: Node): RunLevel[] {
  if (parent?.tag !== LARGE) return [];
  const descent = new Descent(parent.field(LARGE_ROOT), position, parent.count);
  const levels = [{ runs: [{ members: parent.count, bytes: runLength(heap, descent.run) }], taken: 0 }];
  for (let { run } = descent; heightOf(heap, run) > 0; { run } = descent) {
    const field = (i: number, offset: number) =>
      readInt32(heap.bytes(run), runStart(run) + i * LINK_BYTES + offset);
    const runs = Array.from({ length: entriesOf(heap, run) }, (_, i) => ({
      members: field(i, 4),
      bytes: runLength(heap, field(i, 0)),
    }));
    descent.step(heap);
    levels.push({ runs, taken: (descent.link - runStart(run)) / LINK_BYTES });
  }
  return levels;
}

/** Throws `JsonError`. */
export function forEachMatch(document: Document, path: Slice, visit: Visitor): void {
  searchOf(document).each(parsePath(path), visit);
}
