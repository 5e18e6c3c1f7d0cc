import { MAX_SLAB_BLOCK, Slice } from '@russet/bytes/internals';
import {
  ArrayImage,
  BytesImage,
  type Cell,
  ChainImage,
  Encoding,
  type EntryTable,
  type FieldTable,
  type Instant,
  NO_DEADLINE,
  type Quicklist,
  type Skiplist,
  SkiplistImage,
  type SparseArray,
  type Stream,
  StreamImage,
  TableImage,
} from '@russet/containers/internals';
import type { RdbType } from '../format';
import { type ModuleValue, writeModuleImage } from '../module-items';
import { writeArrayImage } from './array';
import type { Backlog, Slices } from './backlog';
import { StreamImageWriter } from './stream';
import { ValueWriter } from './value-writer';

/** Writes bodies into a backlog, each as it was at an instant, pausing whenever the backlog is due to be moved. */
export class SlicedValueWriter extends ValueWriter {
  constructor(
    override readonly output: Backlog,
    version: number,
  ) {
    super(output, version);
  }

  /** Takes the value's image, in O(1), and writes nothing yet. Undefined for a value that can only be written at once. */
  freeze(cell: Cell, type: RdbType, instant: Instant): Slices | undefined {
    const { output } = this;
    const { object } = cell;
    switch (cell.encoding) {
      case Encoding.String:
      case Encoding.TextString:
      case Encoding.RawString:
        return this.freezeString(cell, instant);
      case Encoding.HashTable:
        return this.freezeFields(object as FieldTable, instant);
      case Encoding.SetTable:
        return this.elements(
          new TableImage(object as EntryTable, instant, (member) => output.string(member)),
        );
      case Encoding.SortedSetSkiplist:
        return this.elements(
          new SkiplistImage(object as Skiplist, instant, (member, _, score) =>
            this.scoredMember(member, score),
          ),
        );
      case Encoding.ListQuicklist:
        return this.listNodes(new ChainImage((object as Quicklist).nodes, instant));
      case Encoding.Stream:
        return this.freezeStream(object as Stream, type, instant);
      case Encoding.Array:
        return writeArrayImage(output, new ArrayImage(object as SparseArray, instant));
      case Encoding.Module:
        return object && this.freezeModule(object as ModuleValue, instant);
      default:
        return undefined;
    }
  }

  /** A shorter string shares its array with other blocks. */
  private freezeString({ bytes, start, end, context }: Cell, instant: Instant): Slices | undefined {
    if (end - start <= MAX_SLAB_BLOCK) return undefined;
    const image = new BytesImage(new Slice(bytes, start, end), this.output.sliceBytes, context);
    return this.longString(instant.add(image));
  }

  private freezeFields(fields: FieldTable, instant: Instant): Slices {
    const earliest = fields.earliestDeadline;
    const image = fields.imageAt(instant, (name, value, deadline) =>
      this.field(name, value, deadline, earliest),
    );
    return this.elements(image, earliest);
  }

  private freezeStream(stream: Stream, type: RdbType, instant: Instant): Slices {
    const writer = new StreamImageWriter(
      this.output,
      (listpack) => this.listpack(listpack),
      this.output.isDue,
    );
    return writer.write(new StreamImage(stream, instant), type);
  }

  private freezeModule(value: ModuleValue, instant: Instant): Slices | undefined {
    const image = value.image();
    return image && writeModuleImage(this.output, instant.add(image), value.moduleFor(this.version));
  }

  private *longString(image: BytesImage): Slices {
    this.output.longString(image);
    yield;
  }

  private *elements(image: TableImage, earliestDeadline = NO_DEADLINE): Slices {
    if (earliestDeadline !== NO_DEADLINE) this.earliestDeadline(earliestDeadline);
    this.output.length(image.size);
    while (image.step()) if (this.output.isDue()) yield;
  }

  private *listNodes(image: ChainImage): Slices {
    this.output.length(image.remaining);
    while (image.remaining > 0) {
      this.listNode(image.next());
      if (this.output.isDue()) yield;
    }
  }
}
