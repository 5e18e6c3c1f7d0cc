// The global Date, which a test runner may replace at any moment.

let known: DateConstructor | undefined;
let isKnownFake = false;
let isTakenApart = false;

/** Once a file has run, jest takes apart any Date that it has swapped, and warns of each use of the parts. */
function intactPart(name: 'name' | 'now'): unknown {
  return Object.getOwnPropertyDescriptor(Date, name)?.value;
}

/** For timers, by which an engine that is left open goes on after its jest file. */
export function inspectDate(): void {
  isTakenApart = intactPart('now') === undefined;
}

/** By the marks of @sinonjs/fake-timers, of node:test, and of vitest's `setSystemTime` on its own. */
export function isDateFake(): boolean {
  if (Date !== known) {
    known = Date;
    isKnownFake = 'clock' in Date || 'isMock' in Date || intactPart('name') === 'MockDate';
  }
  return isKnownFake;
}

export function dateNow(): number {
  // biome-ignore lint/complexity/useDateNow: that is the part that is gone
  return isTakenApart ? new Date().valueOf() : Date.now();
}
