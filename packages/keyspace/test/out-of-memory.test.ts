import { OutOfMemoryError } from '@russet/bytes';
import { expect, onTestFinished, test, vi } from 'vitest';
import { setUp } from './recording-engine';

/** Each of these is too long for a slab, so each is an allocation of its own. */
const ELEMENTS = [...'abcd'].map((letter) => letter.repeat(20_000));
const PAIRS = ELEMENTS.flatMap((element, i) => [i, element]).join(' ');

/** An engine that is large enough to hold a reserve. */
function start() {
  const engine = setUp(
    'SETRANGE pad 5000000 x',
    `SADD set ${ELEMENTS.join(' ')}`,
    `ZADD zset ${PAIRS}`,
    'SET target old',
  );
  return { ...engine, heap: engine.core.context.heap };
}

/** Makes the system grant the heap `granted` arrays, and then refuse it `refused` of them. */
function refuseMemory(granted, refused) {
  const construct = (target, args) => {
    if (new Error().stack.includes('allocating') && granted-- <= 0 && refused-- > 0)
      throw new RangeError('Array buffer allocation failed');
    return new target(...args);
  };
  vi.stubGlobal('Uint8Array', new Proxy(Uint8Array, { construct }));
  onTestFinished(() => void vi.unstubAllGlobals());
}

const WRITES = [
  `HSET new ${PAIRS}`,
  `ZADD new ${PAIRS}`,
  `SADD new ${PAIRS}`,
  `RPUSH new ${PAIRS}`,
  `MSET ${PAIRS}`,
  'COPY set new',
];

test.each(WRITES.map((line) => [line.split(' ')[0], line]))(
  '%s finishes on the reserve, and the next write is refused whole',
  (_, line) => {
    const { core, call, feed, heap } = start();
    const before = heap.usedBytes;
    refuseMemory(2, 1);
    expect(call(line)).not.toMatch(/^-/);
    expect(heap.usedBytes - before).toBeGreaterThan(80_000);
    const state = () => [heap.usedBytes, call('DBSIZE'), feed.length];
    const after = state();
    refuseMemory(0, Infinity);
    expect(call('SADD other a b')).toBe('-OOM command not allowed: the system refused more memory');
    expect(state()).toEqual(after);
    expect(call('DEL pad')).toBe('1');
    vi.unstubAllGlobals();
    expect(call('SADD other a b')).toBe('2');
    core.check();
  },
);

test.each([
  'SUNIONSTORE target set',
  'SINTERSTORE target set set',
  'SDIFFSTORE target set none',
  'ZUNIONSTORE target 1 zset',
  'ZRANGESTORE target zset 0 -1',
  'GEOSEARCHSTORE target zset FROMLONLAT -180 -85.05 BYRADIUS 100 km',
  'SUNION set',
  'SETRANGE target 100000000 x',
])('%s that outgrows the reserve leaves nothing behind', (line) => {
  const { core, call, feed, heap } = start();
  const before = heap.usedBytes;
  refuseMemory(line.startsWith('SETRANGE') ? 0 : 2, Infinity);
  expect(call(line)).toMatch(/^-OOM/);
  expect([heap.usedBytes, call('GET target'), feed]).toEqual([before, 'old', []]);
  core.check();
});

test('a command larger than the reserve is refused before it starts', () => {
  const { call } = start();
  refuseMemory(0, Infinity);
  expect(call(['HSET', 'new', 'a', '1', 'b', 'v'.repeat(7_000_000)])).toMatch(/^-OOM/);
  expect(call('EXISTS new')).toBe('0');
});

test.each([
  'XGROUP CREATE new NAME $ MKSTREAM',
  'XGROUP CREATECONSUMER log group NAME',
  'XREADGROUP GROUP group NAME STREAMS log >',
])('%s is refused whole if the name would not fit the JavaScript heap', (line) => {
  const { call, core } = setUp('XGROUP CREATE log group $ MKSTREAM');
  const { heap } = core.context;
  const before = heap.usedBytes;
  heap.objectAllowance = heap.objectBytes + 10_000;
  heap.requestObjectRoom = () => {
    throw new OutOfMemoryError('no room');
  };
  expect(call(line.replace('NAME', ELEMENTS[0]))).toBe('-OOM command not allowed: no room');
  expect(heap.usedBytes).toBe(before);
});
