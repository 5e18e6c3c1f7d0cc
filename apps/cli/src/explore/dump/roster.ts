import { type Collector, KeyFacts } from './scan';

const PAGE_BYTES = 2 ** 20;
const MOST_BYTES = 64 * 2 ** 20;
// A row is | offset: 8 | memory: 8 | database: 4 | type: 4 | length: 4 | name |.
const HEAD_BYTES = 28;

/** The facts of all of a file's keys, so that a query need not read it again. It gives up if they are too many. */
export class Roster {
  isComplete = true;
  private pages: { bytes: Uint8Array; view: DataView; end: number }[] = [];
  private size = 0;
  private readonly types: string[] = [];

  /** Spares the room, if it is known that this many keys cannot fit. */
  expect(keys: number): void {
    if (keys * HEAD_BYTES > MOST_BYTES) this.giveUp();
  }

  add({ db, name, type, offset, memoryBytes }: KeyFacts): void {
    const size = HEAD_BYTES + name.length;
    if (!this.isComplete) return;
    this.size += size;
    if (this.size > MOST_BYTES) {
      this.giveUp();
      return;
    }
    let page = this.pages.at(-1);
    if (!page || page.end + size > page.bytes.length) {
      const bytes = new Uint8Array(Math.max(PAGE_BYTES, size));
      page = { bytes, view: new DataView(bytes.buffer), end: 0 };
      this.pages.push(page);
    }
    const { view, end } = page;
    if (!this.types.includes(type)) this.types.push(type);
    view.setFloat64(end, offset);
    view.setFloat64(end + 8, memoryBytes);
    view.setUint32(end + 16, db);
    view.setUint32(end + 20, this.types.indexOf(type));
    view.setUint32(end + 24, name.length);
    page.end = name.copyTo(page.bytes, end + HEAD_BYTES);
  }

  showTo(collector: Collector<unknown>): void {
    const key = new KeyFacts();
    for (const { bytes, view, end } of this.pages) {
      for (let at = 0; at < end; at = key.name.end) {
        key.offset = view.getFloat64(at);
        key.memoryBytes = view.getFloat64(at + 8);
        key.db = view.getUint32(at + 16);
        key.type = this.types[view.getUint32(at + 20)];
        key.name.point(bytes, at + HEAD_BYTES, at + HEAD_BYTES + view.getUint32(at + 24));
        collector.add(key);
      }
    }
  }

  private giveUp(): void {
    this.isComplete = false;
    this.pages = [];
  }
}
