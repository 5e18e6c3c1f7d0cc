import { OutOfMemoryError, type Slice } from '@russet/bytes/internals';
import type { Database } from '../data/database';
import { EventClass } from '../data/events';
import type { ExtensionValue } from './value';

interface Change {
  key: Slice;
  /** Undefined once the key is deleted. */
  value: ExtensionValue | undefined;
  /** The writes, stores and deletions that have not been taken back. */
  count: number;
  /** No store or deletion can be taken back. */
  isReplaced: boolean;
  isTouched: boolean;
  hasOwnEvent: boolean;
}

/** Most commands change one key, and a map would cost more than the command. */
const SEARCHED_IN_TURN = 8;

/** The keys that one command of an extension has changed, and the events that it wants sent. */
export class Changes {
  private readonly changes: Change[] = [];
  private byName: Map<string, Change> | undefined = undefined;
  private events: { key: Slice; event: string; eventClass: EventClass }[] | undefined = undefined;

  constructor(
    private readonly db: Database,
    private readonly args: Slice[],
  ) {}

  note(key: Slice, value: ExtensionValue | undefined, isReplaced = false): void {
    const known = this.find(key);
    if (known !== undefined) {
      known.value = value;
      known.count++;
      known.isReplaced ||= isReplaced;
      return;
    }
    const change = {
      key: this.lasting(key),
      value,
      count: 1,
      isReplaced,
      isTouched: false,
      hasOwnEvent: false,
    };
    if (this.changes.push(change) === SEARCHED_IN_TURN)
      this.byName = new Map(this.changes.map((each) => [each.key.latin1(), each]));
    else this.byName?.set(key.latin1(), change);
  }

  undo(key: Slice, isTouched: boolean): void {
    const change = this.find(key);
    if (change === undefined || change.count === 0) return;
    change.count--;
    change.isTouched ||= isTouched;
  }

  addEvent(key: Slice, event: string, eventClass: EventClass): void {
    this.events ??= [];
    this.events.push({ key: this.lasting(key), event, eventClass });
  }

  measure(): void {
    for (const { value } of this.changes) value?.measure();
  }

  /** Last of all, since it ends the life of the values that it makes flat. */
  flatten(): void {
    const { db } = this;
    for (const { key, value } of this.changes) {
      if (value?.definition.type.flat?.bytes(value.value) === undefined) continue;
      const entry = db.findStored(key);
      try {
        if (entry?.object === value) value.moveInto(db.writable(entry));
      } catch (error) {
        // The command has done its work, and the value is as good as an object.
        if (!(error instanceof OutOfMemoryError)) throw error;
      }
    }
  }

  sendEvents(): void {
    for (const { key, event, eventClass } of this.events ?? []) {
      const change = this.find(key);
      if (change !== undefined) change.hasOwnEvent = true;
      this.db.notify(key, eventClass, event);
    }
  }

  /** After `sendEvents`. */
  report(usualEvent: string | false): void {
    const { db } = this;
    for (const { key, value, count, isReplaced, isTouched, hasOwnEvent } of this.changes) {
      if (count === 0 && !isReplaced) {
        if (isTouched) db.changedQuietly(key, 0);
        continue;
      }
      db.changedQuietly(key);
      if (hasOwnEvent || usualEvent === false) continue;
      if (value === undefined) db.notify(key, EventClass.Generic, 'del');
      else db.notify(key, EventClass.Module, usualEvent);
    }
  }

  private find(key: Slice): Change | undefined {
    if (this.byName !== undefined) return this.byName.get(key.latin1());
    for (const change of this.changes) if (change.key.equals(key)) return change;
    return undefined;
  }

  private lasting(key: Slice): Slice {
    return key === this.args[1] ? key : key.clone();
  }
}
