import { createEngine, startServer } from 'russet';
import { Listpack } from 'russet/bytes';
import useNewerTypes from './newer-types.cjs';

// Here, workerd allows no timers and no random bytes.
const db = createEngine();
db.call('EVAL', "redis.call('RPUSH', 'jobs', 10 / 2)", 0);
useNewerTypes(createEngine);
const cache = createEngine();
cache.call('SET', 'never read', 1, 'PX', 1);

export default {
  async fetch() {
    await scheduler.wait(150);
    await cache.callAsync('PING');
    db.call('SET', 'session', 'ann', 'EX', 60);
    const session = db.call('GET', 'session');
    db.clock.advance(61_000);
    return Response.json([
      session,
      await db.callAsync('BLPOP', 'jobs', 0.02),
      await db.callAsync('BLPOP', 'jobs', 0.02),
      db.call('EVAL', "return redis.call('INCR', 'visits')", 0),
      createEngine({ rdb: db.snapshot() }).call('KEYS', '*'),
      cache.call('DBSIZE'),
      new Listpack(['a']).toStrings(),
      await startServer().catch((error) => error.name),
    ]);
  },
};
