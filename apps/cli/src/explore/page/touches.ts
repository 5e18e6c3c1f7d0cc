// Which keys some commands touched, as the engine reports it. That covers scripts and transactions, whose commands it runs one by one.
import type { Slice } from '@russet/bytes';
import { type Client, type Command, type Core, copyArguments, type Database } from '@russet/keyspace/host';
import { liveSubject } from '../../anatomy';
import type { RunCommand } from '../../anatomy/specimen';

/** A read can move a rehash on. That is shown too, where remembering the value is quick. */
const SMALL_VALUE_BYTES = 2 ** 20;

export interface Address {
  db: Database;
  key: Slice;
}

export interface Past {
  type: string;
  encoding: string;
  memory: unknown;
}

export interface Touch extends Address {
  isChanged: boolean;
  /** What it held before the first command that could change it, or null if that was nothing. */
  past?: Past | null;
  last?: { command: Command; args: Slice[]; failures: number };
}

class Recorder {
  readonly touches = new Map<string, Touch>();

  constructor(private readonly core: Core) {}

  readonly onCommand = ({ db }: Client, command: Command, words: Slice[]): void => {
    const uses = command.findKeys(words) ?? [];
    if (uses.length === 0) return;
    const last = { command, args: copyArguments(words), failures: this.core.stats.of(command).failed };
    for (const { index, flags } of uses) {
      const touch = this.touchOf(db, last.args[index]);
      touch.last = last;
      if (touch.past === undefined && !touch.isChanged) touch.past = this.pastOf(touch, flags);
    }
  };

  readonly onChange = (db: Database, key: Slice): void => {
    this.touchOf(db, key).isChanged = true;
  };

  private touchOf(db: Database, key: Slice): Touch {
    const id = `${db.index} ${key.latin1()}`;
    const touch = this.touches.get(id) ?? { db, key: key.clone(), isChanged: false };
    this.touches.set(id, touch);
    return touch;
  }

  private pastOf({ db, key }: Address, flags: string): Touch['past'] {
    const entry = db.findStored(key);
    if (!entry || db.hasExpired(entry) || flags.includes('RM')) return null;
    if (flags.includes('RO') && entry.memoryUsage() > SMALL_VALUE_BYTES) return undefined;
    const { type, encoding, specimen } = liveSubject(entry, this.core.catalog.types);
    return { type, encoding, memory: specimen.remember?.() };
  }
}

/** In the order in which they were first touched. */
export function touchesDuring(core: Core, run: () => void): Touch[] {
  const { touches, onCommand, onChange } = new Recorder(core);
  const listen = (isOn: boolean) => {
    core.hooks.commandStarting.listen(onCommand, isOn);
    core.hooks.keyChanged.listen(onChange, isOn);
  };
  listen(true);
  try {
    run();
  } finally {
    listen(false);
  }
  return [...touches.values()];
}

/** The last command that named the key, unless it failed. */
export function commandOf({ last, db }: Touch): RunCommand | undefined {
  if (!last || db.core.stats.of(last.command).failed > last.failures) return undefined;
  return { name: last.command.fullName, group: last.command.group, args: last.args };
}
