import { Slice } from '@russet/bytes';
import { readKey } from '@russet/containers/internals';
import { createEngine, type Engine } from '@russet/keyspace';
import type { ReadonlyEntry } from '@russet/keyspace/host';
import { Client, dispatch, NO_TRANSPORT } from '@russet/keyspace/host';
import { FrameDecoder, splitArguments } from '@russet/resp';
import { readThresholds } from '../../anatomy/headroom';
import { liveAnatomy } from '../../anatomy/live';
import type { Anatomy, View } from '../../anatomy/model';
import { forTerminal } from '../../shell/format';

export interface SavedFile {
  name: string;
  /** In Unix milliseconds, or 0 if the file does not say. */
  savedAt: number;
  bytes: Uint8Array;
}

export interface Exchange {
  line: string;
  reply: string;
  isError: boolean;
}

export const LISTED_KEYS = 500;
export const PAGE_SIZE = 32;
const FIRST_PAGE: View = { from: 0, count: PAGE_SIZE, clip: 24 };
/** Gives the skiplist of its tour three levels. */
const TOUR_SEED = 133;
const TOUR_TIME = 1_700_000_000_000;
/** A script holds the whole page still, so a runaway one is ended after five seconds. */
const CONFIG = { 'enable-debug-command': 'yes', 'busy-reply-threshold': 1000, 'lua-hard-time-limit': 4000 };
/** Commands whose argument after the key is found by a search worth drawing. */
const SEARCHES = /^(?:XRANGE \d+(?:-\d+)?|Z(?:REV)?RANK .*)$/is;
/** After these, the change is on the last page. */
const APPENDS = /^(?:XADD|RPUSHX?|APPEND)$/i;

/** An engine, one connection to it, and the key and page that are being looked at. */
export class Workbench {
  readonly log: Exchange[] = [];
  key: Slice | undefined;
  private view = FIRST_PAGE;
  private client: Client;

  private constructor(private readonly engine: Engine) {
    this.client = this.connect();
  }

  static empty(): Workbench {
    return new Workbench(createEngine({ config: CONFIG }));
  }

  /** The same commands always build the same structures here, so a tour goes back by starting again. */
  static forTour(): Workbench {
    const engine = createEngine({ config: CONFIG, seed: TOUR_SEED });
    engine.clock.freeze(TOUR_TIME);
    return new Workbench(engine);
  }

  /** The clock stands at the moment of the save, or an old file would lose its keys as it loaded. */
  static forFile({ bytes, savedAt }: SavedFile): Workbench {
    const engine = createEngine({ config: CONFIG });
    engine.clock.freeze(savedAt);
    engine.restore(bytes);
    const bench = new Workbench(engine);
    bench.selectDatabase(bench.databases.find(({ size }) => size > 0)?.index ?? 0);
    return bench;
  }

  get database(): number {
    return this.client.db.index;
  }

  /** The selected one, and all that hold keys. */
  get databases(): { index: number; size: number }[] {
    const all = this.engine.core.databases.map(({ index, table }) => ({ index, size: table.dict.size }));
    return all.filter(({ index, size }) => size > 0 || index === this.database);
  }

  selectDatabase(index: number): void {
    this.client.db = this.engine.core.databases[index];
    this.look(this.keys('')[0]);
  }

  /** The first `LISTED_KEYS` that the table gives, put in byte order. */
  keys(containing: string): Slice[] {
    const { dict, heap } = this.client.db.table;
    const wanted = Slice.from(containing).latin1();
    const keys: Slice[] = [];
    const name = new Slice();
    for (const entry of dict.entries()) {
      if (readKey(heap, entry, name).latin1().includes(wanted)) keys.push(name.clone());
      if (keys.length === LISTED_KEYS) break;
    }
    return keys.sort((a, b) => a.compare(b));
  }

  typeOf(key: Slice): string | undefined {
    return this.withEntry(key, (entry) => entry.type);
  }

  look(key: Slice | undefined): void {
    if (!key || !this.key?.equals(key)) this.view = FIRST_PAGE;
    this.key = key;
  }

  turnTo(from: number): void {
    this.view = { ...FIRST_PAGE, from };
  }

  anatomy(): Anatomy | undefined {
    const { config, catalog } = this.engine.core;
    const thresholds = readThresholds((name) => {
      const setting = catalog.settings.get(name);
      return setting && config.format(setting);
    });
    return this.key && this.withEntry(this.key, (entry) => liveAnatomy(entry, this.view, thresholds));
  }

  /** Runs lines as typed, and turns to the key that they name. Returns the same page of it from before. */
  perform(lines: string[]): Anatomy | undefined {
    const commands = lines.map((line) => splitArguments(Slice.from(line)));
    const words = commands.flatMap((command) => command?.slice(1) ?? []);
    const lookAtNamedKey = () => this.look(words.find((word) => this.typeOf(word)) ?? this.key);
    const [name, key, goal] = commands.at(-1) ?? [];
    lookAtNamedKey();
    this.turnTo(APPENDS.test(`${name}`) ? Number.POSITIVE_INFINITY : this.view.from);
    const before = this.anatomy();
    for (const [i, command] of commands.entries()) this.log.push({ line: lines[i], ...this.run(command) });
    lookAtNamedKey();
    const isSearch = goal && SEARCHES.test(`${name} ${goal}`) && this.key?.equals(key);
    const hasRun = !this.log.at(-1)?.isError && this.client.transaction === undefined;
    if (!isSearch || !hasRun) return before;
    this.view = { ...FIRST_PAGE, sought: goal.view() };
    return undefined;
  }

  close(): void {
    this.engine.close();
  }

  /** An entry is valid only within a unit of work. */
  private withEntry<Result>(key: Slice, read: (entry: ReadonlyEntry) => Result): Result | undefined {
    return this.engine.core.atomically(() => {
      const entry = this.client.db.find(key);
      return entry && read(entry);
    });
  }

  private connect(): Client {
    const client = new Client(this.engine.core, 'normal', NO_TRANSPORT);
    client.canBlock = false;
    return client;
  }

  private run(command: Slice[] | undefined): Omit<Exchange, 'line'> {
    if (!command?.length) return { reply: 'Invalid argument(s)', isError: true };
    const { client } = this;
    dispatch(client, command);
    const decoder = new FrameDecoder();
    decoder.write(client.reply.take());
    const frames = [];
    for (let frame = decoder.read(); frame; frame = decoder.read()) frames.push(frame);
    if (client.isClosed || client.closesAfterReply || client.isSuspended) {
      client.close();
      this.client = this.connect();
      this.client.db = client.db;
    }
    const reply = frames.map((frame) => forTerminal(frame)).join('\n');
    return { reply: reply || '(no reply)', isError: frames[0]?.type === 'error' };
  }
}
