import { Slice } from '@russet/bytes';
import type { Engine } from '@russet/keyspace';
import type { ReadonlyEntry } from '@russet/keyspace/host';
import { splitArguments } from '@russet/resp';
import { readThresholds } from '../../anatomy/headroom';
import { liveAnatomy } from '../../anatomy/live';
import type { Anatomy, View } from '../../anatomy/model';
import { Connection, pageEngine } from './connection';

export const PAGE_SIZE = 32;
const FIRST_PAGE: View = { from: 0, count: PAGE_SIZE, clip: 24 };
/** Gives the skiplist of its tour three levels. */
const TOUR_SEED = 133;
const TOUR_TIME = 1_700_000_000_000;
/** Commands whose argument after the key is found by a search worth drawing. */
const SEARCHES = /^(?:XRANGE \d+(?:-\d+)?|Z(?:REV)?RANK .*)$/is;
/** After these, the change is on the last page. */
const APPENDS = /^(?:XADD|RPUSHX?|APPEND)$/i;

/** An engine, one connection to it, and the key and page that are being looked at. */
export class Workbench {
  key: Slice | undefined;
  private view = FIRST_PAGE;
  private readonly engine: Engine;

  constructor(readonly connection: Connection) {
    this.engine = connection.engine;
  }

  /** The same commands always build the same structures here, so a tour goes back by starting again. */
  static forTour(): Workbench {
    const engine = pageEngine({ seed: TOUR_SEED });
    engine.clock.freeze(TOUR_TIME);
    return new Workbench(new Connection(engine));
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
    const exchanges = lines.map((line) => this.connection.run(line));
    lookAtNamedKey();
    const isSearch = goal && SEARCHES.test(`${name} ${goal}`) && this.key?.equals(key);
    const hasRun = !exchanges.at(-1)?.isError && this.connection.client.transaction === undefined;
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
      const entry = this.connection.client.db.find(key);
      return entry && read(entry);
    });
  }
}
