import { once } from 'node:events';
import { createServer } from 'node:http';
import { createAdapter } from '@socket.io/redis-streams-adapter';
import { RateLimiterRedis } from 'rate-limiter-flexible';
import { Server } from 'socket.io';
import { io } from 'socket.io-client';
import { describe, expect, test } from 'vitest';
import { closing, ioredis, nodeRedis, serve } from './support';

describe.for([
  { name: 'ioredis', connect: ioredis },
  { name: 'node-redis', connect: nodeRedis },
])('over $name', ({ connect }) => {
  test('rate-limiter-flexible counts, refuses, and starts again when the clock moves', async () => {
    const server = await serve();
    server.engine.clock.freeze();
    const limiter = new RateLimiterRedis({
      storeClient: await connect(server),
      useRedisPackage: connect === nodeRedis,
      points: 3,
      duration: 60,
    });
    expect(await limiter.consume('ann', 2)).toMatchObject({ remainingPoints: 1, msBeforeNext: 60_000 });
    server.engine.clock.advance(45_000);
    await expect(limiter.consume('ann', 2)).rejects.toMatchObject({
      remainingPoints: 0,
      msBeforeNext: 15_000,
    });
    server.engine.clock.advance(15_001);
    expect(await limiter.get('ann')).toBe(null);
    expect(await limiter.consume('ann')).toMatchObject({ remainingPoints: 2 });
  });

  test('two Socket.IO servers reach each other through the streams adapter', async () => {
    const redis = await serve();
    const startNode = async () => {
      const http = createServer().listen(0, '127.0.0.1');
      await once(http, 'listening');
      const sockets = closing(new Server(http, { adapter: createAdapter(await connect(redis)) }));
      return { sockets, url: `http://127.0.0.1:${http.address().port}` };
    };
    const [near, far] = [await startNode(), await startNode()];
    near.sockets.on('connection', (socket) => socket.join('room'));
    const client = closing(io(near.url, { transports: ['websocket'] }));
    await once(client, 'connect');
    await expect.poll(() => far.sockets.of('/').adapter.serverCount()).toBe(2);
    expect((await far.sockets.in('room').fetchSockets()).map(({ id }) => id)).toEqual([client.id]);
    far.sockets.to('room').emit('news', 'hello', Buffer.of(0, 255));
    expect(await once(client, 'news')).toEqual(['hello', Buffer.of(0, 255)]);
  });
});
