import { Slice } from '@russet/bytes';
import type { Core, Database } from '@russet/keyspace/host';
import type { StoredValue } from '@russet/rdb';
import { anatomyOf, liveSubject, type Subject, storedSubject } from '../../anatomy';
import { readThresholds } from '../../anatomy/headroom';
import type { Anatomy, View } from '../../anatomy/model';
import type { Occasion, Spot } from '../../anatomy/specimen';
import { Connection, pageEngine } from './connection';
import { type Address, commandOf, type Touch, touchesDuring } from './touches';
import type { Tour } from './tours/tour';

/** Its clip leaves a UUID or a SHA-1 whole. */
const FIRST_PAGE: View = { from: 0, count: 32, isAligned: true, clip: 40 };
/** Gives the skiplist of its tour three levels, and the members of the tree's tour one bucket. */
const TOUR_SEED = 133;
const TOUR_TIME = 1_700_000_000_000;

/** What the last commands, or the last jump, did with the key. It stays while the pages are turned. */
interface News extends Omit<Occasion, 'limits'> {
  isConverted?: boolean;
  found?: Spot;
  /** Why a jump led nowhere. */
  complaint?: string;
}

/** A page of the chosen key, and what to point out in it. */
export interface Scene {
  anatomy: Anatomy;
  /** Whether its encoding has just changed. */
  isConverted?: boolean;
  /** The position that a search or a jump found. */
  found?: number;
}

/** A connection to an engine, and the key and page that are being looked at. */
export class Workbench {
  private readonly core: Core;
  private address: Address | undefined;
  /** Stands in for a value that the engine cannot hold. */
  private stored: Subject | undefined;
  private view: View;
  private news: News = {};

  /** A key opens at its `part` of this name, if it has one. */
  constructor(
    readonly connection: Connection,
    private readonly part?: string,
  ) {
    this.core = connection.engine.core;
    this.view = { ...FIRST_PAGE, part };
    // What was remembered no longer describes a value that changes by itself, as when a field expires.
    this.core.hooks.keyChanged.listen((db, key) => {
      if (this.isAt({ db, key })) this.news = {};
    });
  }

  /** The same commands always build the same structures here, so a tour goes back by starting again. */
  static forTour({ part }: Tour): Workbench {
    const engine = pageEngine({ seed: TOUR_SEED });
    engine.clock.freeze(TOUR_TIME);
    return new Workbench(new Connection(engine), part);
  }

  /** The chosen key, if that is in the connection's database. It may have gone since. */
  get key(): Slice | undefined {
    return this.address?.db === this.db ? this.address.key : undefined;
  }

  private get db(): Database {
    return this.connection.client.db;
  }

  typeOf(key: Slice): string | undefined {
    return this.core.atomically(() => {
      const entry = this.db.find(key);
      return entry && this.core.catalog.types.of(entry).name;
    });
  }

  look(key: Slice | undefined, db = this.db): void {
    const isSame = key && this.isAt({ db, key });
    this.view = isSame ? { ...this.view, sought: undefined } : { ...FIRST_PAGE, part: this.part };
    this.address = key && { db, key };
    this.stored = undefined;
    this.news = {};
  }

  lookAtStored(key: Slice, value: StoredValue): void {
    this.look(key);
    this.stored = storedSubject(key, value);
  }

  /** To the page that holds a position. */
  turnTo(position: number, part = this.view.part): void {
    this.view = { ...this.view, from: position, part };
    this.news.complaint = undefined;
  }

  /** To a position such as `#12` or `#-1`, or to a name if the value has any. Where it has none, the `#` may be left out. */
  jumpTo(text: string): void {
    const anatomy = this.scene()?.anatomy;
    if (!anatomy) return;
    const { seeks, page } = anatomy;
    this.view = { ...this.view, sought: undefined };
    this.news = {};
    if (seeks && !/^#-?[\d,]+$/.test(text)) {
      this.seek(Slice.from(text), `There is no ${seeks} ${text}.`);
      return;
    }
    const index = Number(text.replace(/^#|,/g, ''));
    if (Number.isInteger(index) && index >= -page.total && index < page.total)
      this.goTo({ position: (index + page.total) % page.total, isFound: true });
    else this.news.complaint = `A position is a number from 0 to ${page.total - 1}, or from -1 back.`;
  }

  scene(): Scene | undefined {
    const { isConverted, found, complaint } = this.news;
    const anatomy = this.withSubject((subject) => anatomyOf(subject, this.view, this.occasion()));
    if (!anatomy) return undefined;
    anatomy.finding ??= complaint;
    if (this.address && this.address.db !== this.db) anatomy.facts.database = this.address.db.index;
    const isInPart = found?.part === undefined || found.part === (anatomy.parts?.current ?? found.part);
    return { anatomy, isConverted, found: isInPart ? found?.position : undefined };
  }

  /** Runs lines as typed, and turns to the key that the engine touched, at the page where that happened. */
  perform(lines: string[]): void {
    if (lines.length === 0) return;
    const { db } = this;
    const touches = touchesDuring(this.core, () => {
      for (const line of lines) this.connection.run(line);
    });
    const touch = this.chooseAmong(touches);
    if (touch) this.follow(touch);
    else if (this.db !== db) this.look(undefined);
    else if (!this.stored) this.look(this.address?.key, this.address?.db);
  }

  close(): void {
    this.connection.engine.close();
  }

  private isAt({ db, key }: Address): boolean {
    return this.address?.db === db && this.address.key.equals(key);
  }

  /** A key that changed before one that was read, and among those the one on show. */
  private chooseAmong(touches: Touch[]): Touch | undefined {
    const present = this.core.atomically(() => touches.filter(({ db, key }) => db.findStored(key)));
    const changed = present.filter(({ isChanged }) => isChanged);
    const rivals = changed.length > 0 ? changed : present;
    return rivals.find((touch) => this.isAt(touch)) ?? rivals.at(changed.length > 0 ? -1 : 0);
  }

  private follow(touch: Touch): void {
    const { key, db, past } = touch;
    this.look(key, db);
    if (past === null) this.view = { ...FIRST_PAGE, part: this.part };
    this.withSubject(({ type, encoding, specimen }) => {
      const isComparable = past?.type === type && past.memory !== undefined;
      this.news = {
        command: commandOf(touch),
        change: isComparable ? { before: past.memory, after: specimen.remember?.() } : undefined,
        isConverted: past?.type === type && past.encoding !== encoding,
      };
      this.goTo(specimen.locate?.(this.view, this.occasion()));
    });
  }

  private seek(sought: Slice, complaint: string): void {
    const view = { ...this.view, sought };
    try {
      const spot = this.withSubject(({ specimen }) => specimen.locate?.(view, this.occasion()));
      this.view = view;
      if (spot) this.goTo(spot);
      else this.news.complaint = complaint;
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.news.complaint = error.message;
    }
  }

  private goTo(spot: Spot | undefined): void {
    if (!spot) return;
    this.turnTo(spot.position, spot.part);
    if (spot.isFound) this.news.found = { ...spot, part: this.view.part };
  }

  private occasion(): Occasion {
    const { config, catalog } = this.core;
    const limits = readThresholds((name) => {
      const setting = catalog.settings.get(name);
      return setting && config.format(setting);
    });
    return { limits, command: this.news.command, change: this.news.change };
  }

  /** An entry is valid only within a unit of work. */
  private withSubject<Result>(use: (subject: Subject) => Result): Result | undefined {
    const { core, address, stored } = this;
    if (stored) return use(stored);
    return core.atomically(() => {
      const entry = address?.db.find(address.key);
      return entry && use(liveSubject(entry, core.catalog.types));
    });
  }
}
