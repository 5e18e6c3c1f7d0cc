import type { Slice } from '@russet/bytes';
import type { Database } from '../data/database';
import { EventClass } from '../data/events';
import type { ExtensionValue } from './value';

interface Change {
  key: Slice;
  /** Undefined once the key is deleted. */
  value: ExtensionValue | undefined;
  isUndone: boolean;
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

  note(key: Slice, value: ExtensionValue | undefined): void {
    const known = this.find(key);
    if (known !== undefined) {
      known.value = value;
      known.isUndone = false;
      return;
    }
    const change = { key: this.lasting(key), value, isUndone: false, hasOwnEvent: false };
    if (this.changes.push(change) === SEARCHED_IN_TURN)
      this.byName = new Map(this.changes.map((each) => [each.key.latin1(), each]));
    else this.byName?.set(key.latin1(), change);
  }

  undo(key: Slice): void {
    const change = this.find(key);
    if (change !== undefined) change.isUndone = true;
  }

  addEvent(key: Slice, event: string, eventClass: EventClass): void {
    this.events ??= [];
    this.events.push({ key: this.lasting(key), event, eventClass });
  }

  measure(): void {
    for (const { value } of this.changes) value?.measure();
  }

  report(usualEvent: string | false): void {
    const { db } = this;
    for (const { key, event, eventClass } of this.events ?? []) {
      const change = this.find(key);
      if (change !== undefined) change.hasOwnEvent = true;
      db.notify(key, eventClass, event);
    }
    for (const { key, value, isUndone, hasOwnEvent } of this.changes) {
      if (isUndone) continue;
      db.changedQuietly(key);
      if (hasOwnEvent) continue;
      if (value === undefined) db.notify(key, EventClass.Generic, 'del');
      else if (usualEvent !== false) db.notify(key, EventClass.Module, usualEvent);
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
