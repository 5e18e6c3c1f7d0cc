import { stopwatch } from '@russet/keyspace/host';
import type { DiskFile } from '../disk/disk';
import type { Cancel } from '../saving/timers';
import type { OpfsFolder } from './folder';
import { type Delta, type Extent, MirroredFile } from './mirrored-file';
import { chooseTable, encodeTable, type Names, slotName, slotsAmong, TABLE_NAMES } from './name-table';
import { TableDisk } from './table-disk';

/** Between the starts of commits that nobody waits for. The first after a quiet time starts at once. */
const SPACING_MS = 200;
const RETRY_MS = 1000;

const slotsOf = (extents: Extent[]) => extents.map(({ slot }) => slot);

/**
 * OPFS where it can only be awaited. Files are changed in memory, and a commit follows: it writes what has changed
 * to new slots, then the table, and then removes the slots that this no longer names. So OPFS always holds all the
 * files as they were at one instant.
 */
export class PageDisk extends TableDisk<MirroredFile> {
  /** Hears why commits have begun to fail, and then undefined once one has succeeded. */
  onFault: (fault: Error | undefined) => void = () => {};
  /** Whether the page may be about to go, or to have its timers slowed. */
  isHurried: () => boolean = () => false;
  private generation = 0;
  private nextSlot = 0;
  /** Slots that no file needs, but that the stored table may name. */
  private obsolete: number[] = [];
  private hasChanged = false;
  private isFailing = false;
  private isReleased = false;
  private lastStart = Number.NEGATIVE_INFINITY;
  private cancelTimer: Cancel | undefined = undefined;
  private running: Promise<unknown> = Promise.resolve();
  private waiting: Promise<void> | undefined = undefined;
  private drafting: Promise<unknown> = Promise.resolve();

  private constructor(
    root: string,
    private readonly folder: OpfsFolder,
  ) {
    super(root);
  }

  static async open(root: string, folder: OpfsFolder): Promise<PageDisk> {
    const disk = new PageDisk(root, folder);
    await disk.load();
    return disk;
  }

  /** All who ask during one commit share the next. */
  stored(): Promise<void> {
    if (this.waiting === undefined) {
      this.waiting = this.running.then(() => this.commit());
      this.running = this.waiting.catch(() => {});
    }
    return this.waiting;
  }

  async release(): Promise<void> {
    await this.drafting;
    try {
      await this.stored();
    } finally {
      this.isReleased = true;
      this.cancelTimer?.();
      await this.running;
      this.files.clear();
    }
  }

  override rename(from: string, to: string): void {
    super.rename(from, to);
    (this.files.get(to) as MirroredFile).isDraft = false;
  }

  onChange(): void {
    if (this.hasChanged) return;
    this.hasChanged = true;
    if (!this.isFailing) this.commitSoon();
  }

  /** Its slots wait for the commit that follows its renaming. */
  storeDraft(file: MirroredFile): Promise<void> {
    // The commit under way may have taken the file while it was still empty.
    const storing = Promise.all([this.drafting, this.running]).then(() =>
      this.storeDeltas(this.takeDeltas([file]), async () => {}),
    );
    this.drafting = storing.catch(() => {});
    return storing;
  }

  protected record(): void {
    this.onChange();
  }

  protected create(): MirroredFile {
    return new MirroredFile(this);
  }

  protected drop(file: MirroredFile): void {
    this.obsolete.push(...slotsOf(file.extents));
    file.extents = [];
  }

  protected access(file: MirroredFile): DiskFile {
    return file;
  }

  private async load(): Promise<void> {
    const { folder } = this;
    await Promise.all(TABLE_NAMES.map((name) => folder.awaitWriters(name)));
    const present = slotsAmong(await folder.names());
    const table = chooseTable(await Promise.all(TABLE_NAMES.map((name) => folder.read(name))), present);
    if (table === undefined) return this.writeTable({ folders: [], files: [] });
    const named = table.files.flatMap(([, slots]) => slots);
    const contents = new Map(
      await Promise.all(named.map(async (slot) => [slot, await folder.read(slotName(slot))] as const)),
    );
    this.generation = table.generation;
    this.nextSlot = Math.max(-1, ...present) + 1;
    this.adopt(table, (slots) => {
      const parts = slots.map((slot) => contents.get(slot) as Uint8Array);
      const bytes = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
      let end = 0;
      const extents = parts.map((part, i) => {
        bytes.set(part, end);
        end += part.length;
        return { slot: slots[i], end };
      });
      return new MirroredFile(this, extents, bytes);
    });
    await folder.discardSwapFiles();
    await folder.discard(present.filter((slot) => !contents.has(slot)).map(slotName));
  }

  private commitSoon(): void {
    this.commitAfter(this.isHurried() ? 0 : this.lastStart + SPACING_MS - stopwatch());
  }

  /** With no delay it starts once the running code has returned. A failure goes to `onFault`. */
  private commitAfter(milliseconds: number): void {
    const start = () => void this.stored().catch(() => {});
    this.cancelTimer?.();
    if (this.isReleased) return;
    if (milliseconds <= 0) start();
    else this.cancelTimer = this.folder.timers.after(milliseconds, start);
  }

  private async commit(): Promise<void> {
    this.waiting = undefined;
    this.cancelTimer?.();
    if (!this.hasChanged || this.isReleased) return;
    this.hasChanged = false;
    this.lastStart = stopwatch();
    const files = [...this.files].filter(([, file]) => !file.isDraft);
    const deltas = this.takeDeltas(files.map(([, file]) => file));
    const names = this.names(files, (file) => {
      const delta = deltas.get(file);
      return slotsOf(delta === undefined ? file.extents : [...delta.kept, delta.tail]);
    });
    try {
      await this.storeDeltas(deltas, () => this.writeTable(names));
    } catch (error) {
      this.hasChanged = true;
      this.setFault(error as Error);
      this.commitAfter(RETRY_MS);
      throw error;
    }
    const named = new Set(names.files.flatMap(([, slots]) => slots));
    const unnamed = this.obsolete.filter((slot) => !named.has(slot));
    this.obsolete = this.obsolete.filter((slot) => named.has(slot));
    await this.folder.discard(unnamed.map(slotName));
    this.setFault(undefined);
    if (this.hasChanged) this.commitSoon();
  }

  private takeDeltas(files: MirroredFile[]): Map<MirroredFile, Delta> {
    const deltas = new Map<MirroredFile, Delta>();
    for (const file of files) {
      const delta = file.takeDelta(this.nextSlot);
      if (delta === undefined) continue;
      deltas.set(file, delta);
      this.nextSlot++;
    }
    return deltas;
  }

  /** Writes the new slots and runs `seal`, and only then makes them the files' own. */
  private async storeDeltas(deltas: Map<MirroredFile, Delta>, seal: () => Promise<void>): Promise<void> {
    const tails = [...deltas.values()].map(({ tail }) => tail);
    try {
      for (const { slot, bytes } of tails) await this.folder.write(slotName(slot), bytes);
      await seal();
    } catch (error) {
      for (const delta of deltas.values()) delta.undo();
      await this.folder.discard(slotsOf(tails).map(slotName));
      throw error;
    }
    const live = new Set(this.files.values());
    for (const [file, { kept, tail }] of deltas) {
      if (!live.has(file)) this.obsolete.push(tail.slot);
      else {
        this.obsolete.push(...slotsOf(file.extents.slice(kept.length)));
        file.extents = [...kept, { slot: tail.slot, end: tail.end }];
      }
    }
  }

  private async writeTable(names: Names): Promise<void> {
    const generation = this.generation + 1;
    await this.folder.write(TABLE_NAMES[generation % 2], encodeTable({ generation, ...names }));
    this.generation = generation;
  }

  private setFault(fault: Error | undefined): void {
    if (this.isFailing === (fault !== undefined)) return;
    this.isFailing = fault !== undefined;
    this.onFault(fault);
  }
}
