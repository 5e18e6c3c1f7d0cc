// Measures one in-process Redis in a fresh process, and prints its figures as JSON. Plain JavaScript, so that no
// loader adds to the import time.
//   node --expose-gc embedded-probe.mjs russet | ioredis-mock

const ENGINES = 500;
const KEYS = 10_000;
const CALLS = 300_000;

/** Each loads a library, and gives a function that makes an engine with data of its own. */
const CONTENDERS = {
  async russet() {
    const { createEngine } = await import('../../../dist/lazy.js');
    return () => {
      const db = createEngine();
      return { set: (key, value) => db.call('SET', key, value), get: (key) => db.call('GET', key) };
    };
  },
  async 'ioredis-mock'() {
    const { default: RedisMock } = await import('ioredis-mock');
    let port = 0;
    return () => new RedisMock({ port: ++port });
  },
};

async function milliseconds(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function usedBytes() {
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

async function callsPerSecond(call) {
  const keys = Array.from({ length: KEYS }, (_, i) => `key:${String(i).padStart(12, '0')}`);
  const round = async () => {
    for (let i = 0; i < CALLS; i++) {
      const reply = call(keys[i % KEYS]);
      if (!(typeof reply === 'string' || (await reply))) throw new Error('A call gave no reply');
    }
  };
  // The first round warms up the compiler.
  await round();
  return (CALLS / (await milliseconds(round))) * 1000;
}

const engines = [];
let create;
const addEngine = () => {
  engines.push(create());
  return engines.at(-1).set('key', 'value');
};

const firstReply = await milliseconds(async () => {
  create = await CONTENDERS[process.argv[2]]();
  await addEngine();
});
const bytesBefore = usedBytes();
const furtherEngines = await milliseconds(async () => {
  for (let i = 0; i < ENGINES; i++) await addEngine();
});
const kilobytes = (usedBytes() - bytesBefore) / ENGINES / 1000;
const [db] = engines;
const sets = await callsPerSecond((key) => db.set(key, 'sixteen letters!'));
const gets = await callsPerSecond((key) => db.get(key));
console.log(JSON.stringify({ firstReply, furtherEngine: furtherEngines / ENGINES, kilobytes, sets, gets }));
