// The four flat collections, each read into the same list of elements.
import {
  describeIntset,
  describeListpack,
  describeZiplist,
  type ListpackElementDescription,
  readZipmap,
  Slice,
} from '@russet/bytes/internals';
import type { PartFormat, StoredValue } from '@russet/rdb';
import { plural } from '../common/text';
import { data, type Extent, FieldCutter, framing, type Layout, NEW, shown } from './fields';
import type { Block, Meaning } from './model';

export type PackedFormat = Exclude<PartFormat, 'plain'>;

export interface PackedStructure {
  kind: 'packed';
  block: Block;
}

interface Element {
  offset: number;
  encoding: string;
  /** An integer is given as its decimal text. */
  value: Uint8Array;
  layout: Layout;
}

type Reader = (bytes: Uint8Array) => { header: Parameters<FieldCutter['header']>; elements: Element[] };

const SIZE = 'the whole block, u32 little-endian';
const COUNT = 'u16 little-endian; 65535 is too many to say';

const LISTPACK_HEADS: Record<ListpackElementDescription['kind'], string> = {
  uint7: '0vvvvvvv: a 7-bit integer',
  int13: '110vvvvv vvvvvvvv: a 13-bit integer',
  int16: 'f1: a 16-bit integer follows',
  int24: 'f2: a 24-bit integer follows',
  int32: 'f3: a 32-bit integer follows',
  int64: 'f4: a 64-bit integer follows',
  string6: '10llllll: a string of up to 63 bytes follows',
  string12: '1110llll llllllll: a string of up to 4095 bytes follows',
  string32: 'f0 and a u32 length: a long string follows',
};

/** An integer small enough to lie in the head has no data after it. */
function body(encoding: string, head: string, headSize: number, dataSize: number): Layout {
  if (encoding.startsWith('str'))
    return [framing(headSize, head), data(dataSize, `the string, ${plural(dataSize, 'byte')}`)];
  if (dataSize === 0) return [data(headSize, head)];
  return [framing(headSize, head), data(dataSize, 'the integer, signed little-endian')];
}

function reach(size: number, distance: number, meaning: (bytes: string) => string): Layout[number] {
  return { ...framing(size, meaning(plural(distance, 'byte'))), reach: distance };
}

const listpack: Reader = (bytes) => {
  const { size, count, elements } = describeListpack(bytes);
  return {
    header: [
      ['total bytes', 4, size, SIZE],
      ['elements', 2, count, COUNT],
    ],
    elements: elements.map(({ offset, kind, value, headSize, dataSize, backlenSize }) => ({
      offset,
      encoding: kind,
      value: Slice.fromLatin1(value).bytes,
      layout: [
        ...body(kind, LISTPACK_HEADS[kind], headSize, dataSize),
        reach(backlenSize, headSize + dataSize, (size) => `backlen: the element starts ${size} back`),
      ],
    })),
  };
};

const ziplist: Reader = (bytes) => {
  const { totalBytes, tailOffset, count, entries } = describeZiplist(new Slice(bytes));
  return {
    header: [
      ['total bytes', 4, totalBytes, SIZE],
      ['tail offset', 4, tailOffset, 'where the last element starts, u32 little-endian'],
      ['elements', 2, count, COUNT],
    ],
    elements: entries.map(({ offset, encoding, value, ...sizes }) => ({
      offset,
      encoding,
      value,
      layout: [
        reach(
          sizes.previousSizeBytes,
          sizes.previousSize,
          (size) => `prevlen: the element before takes ${size}`,
        ),
        ...body(encoding, `the encoding, ${encoding}`, sizes.headBytes, sizes.dataBytes),
      ],
    })),
  };
};

const intset: Reader = (bytes) => {
  const { size, width, count, values } = describeIntset(bytes);
  return {
    header: [
      ['width', 4, width, 'the bytes of each member, u32 little-endian'],
      ['members', 4, count, 'how many members, u32 little-endian'],
    ],
    elements: values.map((value, index) => ({
      offset: size - (count - index) * width,
      encoding: `int${width * 8}`,
      value: Slice.from(value).bytes,
      layout: [data(width, 'the integer, signed little-endian')],
    })),
  };
};

const zipmap: Reader = (bytes) => {
  let end = 1;
  const elements = readZipmap(new Slice(bytes)).map((string, index) => {
    const offset = end;
    const isValue = index % 2 === 1;
    const padding = isValue ? bytes[string.start - 1] : 0;
    end = string.end + padding;
    const head = isValue ? 'the length, then the size of the padding' : 'the length';
    const layout = [
      ...body('string', head, string.start - offset, string.length),
      framing(padding, 'padding'),
    ];
    return { offset, encoding: 'string', value: string.view(), layout };
  });
  return { header: [['pairs', 1, bytes[0], '254 is too many to say']], elements };
};

const READERS = { listpack, ziplist, intset, zipmap };

/** What a block held before the last commands. */
export interface PackedPast {
  /** Undefined if the block is new. */
  block: Packed | undefined;
  /** Where an element lay, in that block or in another. Undefined if it is new. */
  originOf(index: number): Extent | undefined;
}

/** A valid listpack, ziplist, intset or zipmap. */
export class Packed {
  readonly elements: (Element & Extent)[];
  private readonly header: ReturnType<Reader>['header'];

  constructor(
    readonly format: PackedFormat,
    readonly bytes: Uint8Array,
  ) {
    const { header, elements } = READERS[format](bytes);
    this.header = header;
    this.elements = elements.map((element) => ({ ...element, bytes }));
  }

  /** The header, and the elements to which `meaningOf` gives a meaning. */
  block(
    clip: number,
    meaningOf: (index: number, value: Uint8Array) => Meaning | undefined,
    past?: PackedPast,
  ): Block {
    const { format, bytes } = this;
    const cutter = new FieldCutter(bytes, clip, past && (past.block ?? NEW).bytes);
    const fields = this.elements.flatMap(({ offset, encoding, value, layout }, index) => {
      const meaning = meaningOf(index, value);
      if (!meaning) return [];
      const about = { ...meaning, encoding, value: shown(value, clip) };
      return cutter.cut(offset, layout, about, past && (past.originOf(index) ?? NEW));
    });
    const showsLast = fields.at(-1)?.offset === this.elements.at(-1)?.offset;
    const end = showsLast && format !== 'intset' ? [cutter.terminator()] : [];
    return { format, size: bytes.length, fields: [...cutter.header(...this.header), ...fields, ...end] };
  }
}

/** Redis 7 wrote a few backlens a byte longer, and only the modern form can be walked. */
export function storedPart(value: StoredValue, index: number): Uint8Array {
  const part = value.partFormat(index) === 'listpack' ? value.modernPart(index) : value.part(index);
  return Slice.from(part.view()).bytes;
}
