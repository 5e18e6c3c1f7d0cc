import type { Heap, Slice } from '@russet/bytes/internals';
import { Encoding, moduleObjectOf } from '@russet/containers/internals';
import type { Database } from '../data/database';
import type { ReadonlyEntry } from '../data/entry';
import { WRONG_TYPE } from '../errors';
import { Host } from './host';
import type { ExtensionSetting, ExtensionType, Keys } from './interface';
import type { ExtensionValue } from './value';

/** A database, for as long as one piece of an extension's code runs. */
export class ExtensionKeys implements Keys {
  private readonly written: ExtensionValue[] = [];

  constructor(protected readonly db: Database) {}

  get heap(): Heap {
    return this.db.core.context.heap;
  }

  get database(): number {
    return this.db.index;
  }

  use<State>(State: new () => State): State {
    return this.db.core.use(Host).use(State);
  }

  setting<Value>(setting: ExtensionSetting<Value>): Value {
    return this.db.core.use(Host).setting(setting);
  }

  read<Value extends View, View>(key: Slice, type: ExtensionType<Value, View>): View | undefined {
    return held(this.db.read(key), type)?.value as View | undefined;
  }

  write<Value extends View, View>(key: Slice, type: ExtensionType<Value, View>): Value | undefined {
    const entry = this.db.write(key);
    let value = held(entry, type);
    if (entry === undefined || value === undefined) return undefined;
    if (entry.object === undefined) {
      value = value.clone();
      entry.holdObject(Encoding.Module, value);
    }
    this.opened(key, value);
    return value.value as Value;
  }

  typeOf(key: Slice): string | undefined {
    const entry = this.db.find(key);
    return entry && this.db.core.catalog.types.of(entry).name;
  }

  find<Value extends View, View>(key: Slice, type: ExtensionType<Value, View>): View | undefined {
    const found = liveValue(this.db, key);
    return found?.definition.name === type.name ? (found.value as View) : undefined;
  }

  locate(key: Slice, value: unknown): number | undefined {
    const holds = (db: Database) => db.table.size > 0 && liveValue(db, key)?.value === value;
    return holds(this.db) ? this.db.index : this.db.core.databases.find(holds)?.index;
  }

  /** Counts the memory of what was written. */
  finish(): void {
    for (const value of this.written) value.measure();
  }

  protected opened(_key: Slice, value: ExtensionValue): void {
    this.written.push(value);
  }
}

function liveValue(db: Database, key: Slice): ExtensionValue | undefined {
  const { entries } = db.core;
  const mark = entries.mark();
  const entry = db.findStored(key);
  const object = entry === undefined || db.hasExpired(entry) ? undefined : valueIn(entry);
  entries.unwind(mark);
  return object;
}

function valueIn(entry: ReadonlyEntry): ExtensionValue | undefined {
  return entry.encoding === Encoding.Module ? (moduleObjectOf(entry) as ExtensionValue) : undefined;
}

function held(entry: ReadonlyEntry | undefined, type: { name: string }): ExtensionValue | undefined {
  if (entry === undefined) return undefined;
  const object = valueIn(entry);
  if (object?.definition.name === type.name) return object;
  throw WRONG_TYPE;
}
