import { NO_BYTES } from '@russet/bytes/internals';

/** What a power cut does to each change that is not synced. */
export interface Fate {
  survives(): boolean;
  /** A random whole number. */
  below(bound: number): number;
}

/** With no bytes, the file is cut or stretched to end at the position. */
interface Write {
  position: number;
  bytes?: Uint8Array;
}

/** One step, all or nothing: names, and what each now stands for. */
type Naming = [name: string, node: MemoryNode | undefined][];

export type MemoryNode = MemoryFile | MemoryFolder;

/** The changes since the last sync. */
abstract class Journaled<Change> {
  protected unsynced: Change[] = [];
  private syncedCount = 0;

  /** The returned function makes the changes so far permanent, and no later ones. */
  beginSync(): () => void {
    const goal = this.syncedCount + this.unsynced.length;
    return () => {
      const changes = this.unsynced.splice(0, Math.max(0, goal - this.syncedCount));
      this.syncedCount += changes.length;
      for (const change of changes) this.settle(change);
    };
  }

  protected abstract settle(change: Change): void;
}

class Contents {
  private buffer = NO_BYTES;
  private size = 0;

  get bytes(): Uint8Array {
    return this.buffer.subarray(0, this.size);
  }

  apply({ position, bytes }: Write): void {
    const size = bytes === undefined ? position : Math.max(this.size, position + bytes.length);
    if (size > this.buffer.length) {
      const larger = new Uint8Array(size * 2);
      larger.set(this.bytes);
      this.buffer = larger;
    }
    this.buffer.fill(0, size, this.size);
    this.size = size;
    if (bytes !== undefined) this.buffer.set(bytes, position);
  }
}

export class MemoryFile extends Journaled<Write> {
  openCount = 0;
  private readonly present = new Contents();
  private readonly synced = new Contents();

  get bytes(): Uint8Array {
    return this.present.bytes;
  }

  change(write: Write): void {
    this.present.apply(write);
    this.unsynced.push(write);
  }

  /** With a fate, as a power cut leaves it. Without, as it is. */
  copy(fate?: Fate): MemoryFile {
    const copy = new MemoryFile();
    copy.change({ position: 0, bytes: this.synced.bytes });
    copy.beginSync()();
    for (const write of this.unsynced)
      for (const part of fate === undefined || fate.survives() ? [write] : remainsOf(write, fate))
        copy.change(part);
    if (fate !== undefined) copy.beginSync()();
    return copy;
  }

  protected settle(write: Write): void {
    this.synced.apply(write);
  }
}

/** Nothing, its start or its end; and perhaps the file's new size, with zeros in place of the rest. */
function remainsOf({ position, bytes }: Write, fate: Fate): Write[] {
  if (bytes === undefined || bytes.length === 0) return [];
  const tear = fate.below(bytes.length);
  const start = { position, bytes: bytes.subarray(0, tear) };
  const end = { position: position + tear, bytes: bytes.subarray(tear) };
  const size = { position: position + bytes.length, bytes: NO_BYTES };
  return [[], [], [size], [start], [start, size], [end]][fate.below(6)];
}

export class MemoryFolder extends Journaled<Naming> {
  readonly entries = new Map<string, MemoryNode>();
  private readonly synced = new Map<string, MemoryNode>();

  change(naming: Naming): void {
    apply(naming, this.entries);
    this.unsynced.push(naming);
  }

  copy(fate?: Fate): MemoryFolder {
    const copy = new MemoryFolder();
    const copies = new Map<MemoryNode | undefined, MemoryNode | undefined>();
    const copyOf = (naming: Naming): Naming =>
      naming.map(([name, node]) => {
        if (!copies.has(node)) copies.set(node, node?.copy(fate));
        return [name, copies.get(node)];
      });
    copy.change(copyOf([...this.synced]));
    copy.beginSync()();
    for (const naming of this.unsynced) if (fate?.survives() ?? true) copy.change(copyOf(naming));
    if (fate !== undefined) copy.beginSync()();
    return copy;
  }

  protected settle(naming: Naming): void {
    apply(naming, this.synced);
  }
}

function apply(naming: Naming, entries: Map<string, MemoryNode>): void {
  for (const [name, node] of naming) {
    if (node === undefined) entries.delete(name);
    else entries.set(name, node);
  }
}
