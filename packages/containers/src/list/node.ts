import {
  Block,
  type Heap,
  LISTPACK_EMPTY_SIZE,
  LISTPACK_HEADER_SIZE,
  listpackAppend,
  listpackDelete,
  listpackElementSize,
  listpackFrame,
  listpackSeek,
  listpackSkip,
  listpackWrite,
  lzfCompress,
  lzfDecompress,
  Slice,
} from '@russet/bytes/internals';

const MIN_COMPRESSED_SIZE = 48;
/** Compression must save more than this many bytes. */
const MIN_SAVING = 8;

/**
 * One link of a quicklist. Its block holds one of:
 *
 *     packed:      | listpack |
 *     plain:       | the bytes of one large element |
 *     compressed:  | either of those, as LZF data |
 */
export class QuicklistNode extends Block {
  previous: QuicklistNode | undefined = undefined;
  next: QuicklistNode | undefined = undefined;
  /** The capacity that the chain last counted for this node. */
  countedBytes = 0;
  /** Belongs to `ChainImage`. */
  mark = 0;
  /** 0 unless compressed. */
  private expandedSize = 0;
  /** Saves trying again while the contents stay the same. */
  private incompressible = false;

  constructor(
    heap: Heap,
    contents: Slice,
    readonly plain: boolean,
    public count: number,
  ) {
    super(heap, contents.length);
    this.end = contents.copyTo(this.bytes, this.start);
  }

  get compressed(): boolean {
    return this.expandedSize !== 0;
  }

  /** The size when not compressed. */
  get size(): number {
    return this.expandedSize || this.end - this.start;
  }

  /** The bytes as they are held. */
  stored(): Slice {
    return new Slice(this.bytes, this.start, this.end);
  }

  /** The listpack or element. A compressed node is expanded into a copy, so reading never changes a node. */
  contents(): Slice {
    if (!this.compressed) return this.stored();
    const bytes = new Uint8Array(this.expandedSize);
    lzfDecompress(this.stored(), bytes, 0, bytes.length);
    return new Slice(bytes);
  }

  /** Makes the node ready to be changed. */
  expand(): this {
    if (this.compressed) this.overwrite(this.contents());
    this.expandedSize = 0;
    this.incompressible = false;
    return this;
  }

  compress(): void {
    const { size } = this;
    if (this.compressed || this.incompressible || size < MIN_COMPRESSED_SIZE) return;
    const bytes = new Uint8Array(size);
    const length = lzfCompress(this.stored(), bytes, 0, size);
    this.incompressible = length === 0 || length + MIN_SAVING >= size;
    if (this.incompressible) return;
    this.overwrite(new Slice(bytes, 0, length));
    this.expandedSize = size;
  }

  copy(heap: Heap): QuicklistNode {
    const copy = new QuicklistNode(heap, this.stored(), this.plain, this.count);
    copy.expandedSize = this.expandedSize;
    return copy;
  }

  append(value: Slice): void {
    listpackAppend(this, value);
    this.count++;
  }

  /** Moves the header back instead of all the elements on. */
  prepend(value: Slice): void {
    this.resizeFront(listpackElementSize(value));
    listpackFrame(this.bytes, this.start, this.end - this.start, ++this.count);
    listpackWrite(this.bytes, this.start, LISTPACK_HEADER_SIZE, value);
  }

  /** Makes room at one end to grow to `size` bytes without moving. */
  expect(size: number, atTail: boolean): void {
    const length = this.end - this.start;
    if (size <= length) return;
    if (atTail) {
      this.resize(size);
      this.resize(length);
    } else {
      this.resizeFront(size - length);
      this.resizeFront(length - size);
    }
  }

  /** Removes `count` elements, all of which exist, from `index` on. */
  cut(index: number, count: number): void {
    const { bytes, start } = this;
    this.count -= count;
    if (index > 0) {
      listpackDelete(this, listpackSeek(bytes, start, index), count);
      return;
    }
    this.resizeFront(LISTPACK_HEADER_SIZE - listpackSkip(bytes, start, LISTPACK_HEADER_SIZE, count));
    listpackFrame(bytes, this.start, this.end - this.start, this.count);
  }

  private overwrite(contents: Slice): void {
    this.resize(0);
    this.resize(contents.length);
    contents.copyTo(this.bytes, this.start);
  }
}

const EMPTY_LISTPACK = new Slice(new Uint8Array(LISTPACK_EMPTY_SIZE));
listpackFrame(EMPTY_LISTPACK.bytes, 0, LISTPACK_EMPTY_SIZE, 0);

export function emptyNode(heap: Heap): QuicklistNode {
  return new QuicklistNode(heap, EMPTY_LISTPACK, false, 0);
}
