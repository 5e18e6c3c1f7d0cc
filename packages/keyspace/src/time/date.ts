// The global Date, which a test runner may replace at any moment.

let known: DateConstructor | undefined;
let isKnownFake = false;
let hasBeenFake = false;
let lastTime = 0;

/** Once a file has run, jest takes apart any Date that it has swapped, and warns of each use of the parts. */
function intactPart(name: 'name' | 'now'): unknown {
  return Object.getOwnPropertyDescriptor(Date, name)?.value;
}

/** By the marks of @sinonjs/fake-timers, of node:test, and of vitest's `setSystemTime` on its own. */
export function isDateFake(): boolean {
  if (Date !== known) {
    known = Date;
    isKnownFake = 'clock' in Date || 'isMock' in Date || intactPart('name') === 'MockDate';
    hasBeenFake ||= isKnownFake;
  }
  return isKnownFake;
}

/** `Date.now()`. For an engine that is left open after its jest file, it stands still. */
export function dateNow(): number {
  if (!isDateFake() && !hasBeenFake) return Date.now();
  const isInherited = 'now' in Date && !Object.hasOwn(Date, 'now');
  if (isInherited || intactPart('now') !== undefined) lastTime = Date.now();
  return lastTime;
}
