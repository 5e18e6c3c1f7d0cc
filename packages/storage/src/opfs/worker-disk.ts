import type { DiskFile } from '../disk/disk';
import type { OpfsFolder, SyncHandle } from './folder';
import { chooseTable, encodeTable, slotName, slotsAmong, TABLE_NAMES } from './name-table';
import { type Slot, SlotFile, writeAll } from './slot-file';
import { TableDisk } from './table-disk';

/** More than a save and a rewrite together make before the event loop can open others. */
const SPARE_SLOTS = 8;

/** OPFS in a dedicated worker, where every operation is stored before it returns. Files take slots that were opened ahead. */
export class WorkerDisk extends TableDisk<SlotFile> {
  private readonly tables: SyncHandle[] = [];
  private readonly slots = new Map<number, Slot>();
  private spares: Slot[] = [];
  /** Spares that have held data. Chromium counts that against the quota until the handle is closed. */
  private readonly used = new Set<Slot>();
  private generation = 0;
  private restocking = Promise.resolve();
  private shortage: Error | undefined = undefined;
  private isReleased = false;

  private constructor(
    root: string,
    private readonly folder: OpfsFolder,
  ) {
    super(root);
  }

  static async open(root: string, folder: OpfsFolder): Promise<WorkerDisk> {
    const disk = new WorkerDisk(root, folder);
    try {
      await disk.load();
    } catch (error) {
      await disk.release();
      throw error;
    }
    return disk;
  }

  async stored(): Promise<void> {}

  release(): Promise<void> {
    this.restocking = this.restocking.then(() => {
      this.isReleased = true;
      for (const handle of this.tables) handle.close();
      for (const { handle } of this.slots.values()) handle.close();
    });
    return this.restocking;
  }

  protected record(): void {
    const generation = this.generation + 1;
    const names = this.names(this.files, ({ slots }) => slots.map(({ number }) => number));
    const handle = this.tables[generation % 2];
    writeAll(handle, encodeTable({ generation, ...names }), 0);
    try {
      handle.flush();
    } catch (error) {
      // The change is taken back, so this table must not count.
      handle.truncate(0);
      throw error;
    }
    this.generation = generation;
  }

  protected create(): SlotFile {
    const slot = this.spares.at(-1);
    this.restockSoon();
    if (slot === undefined) throw this.shortage ?? new Error('no spare file is open yet');
    // A power cut must not bring back the slot's last contents under the new name.
    slot.handle.truncate(0);
    slot.handle.flush();
    slot.size = 0;
    this.spares.pop();
    this.used.delete(slot);
    return new SlotFile([slot]);
  }

  protected drop({ slots }: SlotFile): void {
    this.spares.push(...slots);
    for (const slot of slots) this.used.add(slot);
    this.restockSoon();
  }

  protected access(file: SlotFile): DiskFile {
    return file;
  }

  private async load(): Promise<void> {
    const { folder, tables } = this;
    for (const name of TABLE_NAMES) tables.push(await folder.openSync(name));
    const present = slotsAmong(await folder.names());
    const table = chooseTable(tables.map(contentsOf), present);
    const named = table?.files.flatMap(([, slots]) => slots) ?? [];
    for (const number of named) await this.openSlot(number);
    // The last opener may have been killed before it could, and what the other table names is about to go.
    for (const handle of tables) handle.flush();
    if (table === undefined) this.record();
    else {
      this.generation = table.generation;
      this.adopt(table, (slots) => new SlotFile(slots.map((number) => this.slots.get(number) as Slot)));
    }
    await folder.discardSwapFiles();
    await folder.discard(present.filter((number) => !named.includes(number)).map(slotName));
    await this.restock();
  }

  private async openSlot(number: number): Promise<Slot> {
    const handle = await this.folder.openSync(slotName(number));
    const slot = { number, handle, size: handle.getSize() };
    this.slots.set(number, slot);
    return slot;
  }

  private restockSoon(): void {
    this.restocking = this.restocking.then(() => this.restock());
  }

  /** A full quota must not keep the data from being read, so a failure shows only when a spare is missed. */
  private async restock(): Promise<void> {
    if (this.isReleased) return;
    try {
      for (const slot of this.used) {
        this.used.delete(slot);
        this.spares = this.spares.filter((spare) => spare !== slot);
        this.slots.delete(slot.number);
        slot.handle.close();
        await this.folder.discard([slotName(slot.number)]);
      }
      // Setting an AOF aside copies every file in one go.
      while (this.spares.length < SPARE_SLOTS + this.files.size) {
        let number = 0;
        while (this.slots.has(number)) number++;
        const slot = await this.openSlot(number);
        this.spares.unshift(slot);
      }
      this.shortage = undefined;
    } catch (error) {
      this.shortage = error as Error;
    }
  }
}

function contentsOf(handle: SyncHandle): Uint8Array {
  const bytes = new Uint8Array(handle.getSize());
  handle.read(bytes, { at: 0 });
  return bytes;
}
