import type { BytesLike, Heap, Int64, Slice } from '@russet/bytes/internals';
import { BytesImage } from '@russet/containers/internals';
import type { ExtensionType } from '@russet/keyspace';
import type { ImageWriter, ModuleImage, ModuleReader } from '@russet/rdb';
import { isWithin, requireValid } from '../../memory/limits';
import { type BlockOwner, type Region, release } from '../../memory/region';

/** Where a value writes itself, be that a file or an image for later. */
export interface Items {
  unsigned(value: Int64): void;
  double(value: number): void;
  string(value: BytesLike): void;
}

/** While a save is under way, a write first copies so much around it. */
const PIECE_BYTES = 4096;

/** For what may be too much to copy, or to list, in a moment. */
export interface LongItems {
  region(region: Region): void;
  /** It may be read later, so it must go over a copy. */
  strings(strings: Iterable<Slice>): void;
}

interface Declaration<Value> extends Omit<ExtensionType<Value, Value>, 'save' | 'blocks' | 'copy' | 'image'> {
  heapOf(value: Value): Heap;
  write(value: Value, output: Items, long: LongItems): void;
}

/** A type whose data is all in the slab heap. As in Redis, COPY is refused. */
export function typeFrom<Value extends BlockOwner>(
  declaration: Declaration<Value>,
): ExtensionType<Value, Value> {
  const { heapOf, write } = declaration;
  return {
    ...declaration,
    copy: false,
    save: (value, output) =>
      write(value, output, {
        region: (region) => output.string(region.slice()),
        strings(strings) {
          for (const string of strings) output.string(string);
        },
      }),
    image(value) {
      const image = new Recording();
      try {
        write(value, image, image);
      } catch (error) {
        image.close();
        throw error;
      }
      return image;
    },
    blocks: {
      bytes(value) {
        const heap = heapOf(value);
        let bytes = 0;
        value.visitBlocks((ref) => {
          bytes += heap.capacity(ref);
          return ref;
        });
        return bytes;
      },
      release(value) {
        release(value, heapOf(value));
        return true;
      },
      compact(value) {
        const heap = heapOf(value);
        value.visitBlocks((ref) => (heap.shouldMove(ref) ? heap.relocate(ref) : ref));
        return true;
      },
    },
  };
}

/** About what a slice of a save should write. */
const ITEMS_PER_SLICE = 256;

/** The items of a value as it was. Short ones are copied at once, and a long region piece by piece as it changes. */
class Recording implements Items, LongItems, ModuleImage {
  private readonly steps: (((output: ImageWriter) => void) | Iterable<Slice>)[] = [];
  private readonly watched: Region[] = [];

  unsigned(value: Int64): void {
    this.steps.push((output) => output.unsigned(value));
  }

  double(value: number): void {
    this.steps.push((output) => output.double(value));
  }

  /** `value` must be a copy. */
  string(value: BytesLike): void {
    this.steps.push((output) => output.string(value));
  }

  strings(strings: Iterable<Slice>): void {
    this.steps.push(strings);
  }

  region(region: Region): void {
    if (!region.hasOwnArray) {
      this.string(region.slice().clone());
      return;
    }
    const image = new BytesImage(region.slice(), PIECE_BYTES);
    region.watcher = image;
    this.watched.push(region);
    this.steps.push((output) => output.longString(image));
  }

  *write(output: ImageWriter): Iterable<void> {
    let items = 0;
    for (const step of this.steps) {
      for (const item of typeof step === 'function' ? [step] : step) {
        if (typeof item === 'function') item(output);
        else output.string(item);
        if (items++ % ITEMS_PER_SLICE === 0) yield;
      }
    }
    yield;
  }

  close(): void {
    for (const region of this.watched) region.watcher = undefined;
  }
}

/** Reads a count, which must be within bounds. */
export function countFrom(input: ModuleReader, name: string, min = 0, max = Number.MAX_SAFE_INTEGER): number {
  const count = input.unsigned();
  requireValid(isWithin(count, min, max), `its ${name} cannot be ${count}`);
  return count as number;
}

/** Reads a string whose length is known. It is valid until the load ends. */
export function bytesFrom(input: ModuleReader, name: string, length: number): Slice {
  const bytes = input.view();
  requireValid(bytes.length === length, `its ${name} take ${bytes.length} bytes, not ${length}`);
  return bytes;
}
