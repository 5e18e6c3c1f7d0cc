import { once } from 'node:events';
import { statSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { dial, folderWith, readSlowly, serve, wire } from './wire';

const MEGABYTE = 2 ** 20;
const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 5 });
const stat = ({ engine }, name) => Number(new RegExp(`${name}:(\\d+)`).exec(engine.call('INFO'))[1]);

describe('access', () => {
  // Only Linux has every address from 127.0.0.2 on without setting it up.
  test.runIf(process.platform === 'linux').each([
    [{}, /^-DENIED Russet is running in protected mode/],
    [{ requirepass: 'secret' }, /^-NOAUTH/],
    [{ 'protected-mode': false }, /^\+PONG/],
  ])('with %j, a client from another address gets %s', async (config, reply) => {
    const stranger = await dial(await serve(config), { localAddress: '127.0.0.2' });
    expect(await stranger.say('PING')).toMatch(reply);
  });

  test.each(['POST', 'PUT', 'GET'])('an HTTP %s is dropped before its body runs', async (method) => {
    const server = await serve();
    const { socket, untilClosed } = await dial(server);
    socket.write(`${method} /a HTTP/1.1\r\nHost: localhost\r\n\r\nSET k v\r\n`);
    expect(await untilClosed()).toBe('-ERR Protocol error: this is not an HTTP server\r\n');
    expect(server.engine.call('DBSIZE')).toBe(0);
  });

  test.each([
    ['*11\r\n', 'multibulk'],
    ['*1\r\n$16385\r\n', 'bulk'],
  ])('%j is too much before AUTH', async (request, what) => {
    const { socket, untilClosed } = await dial(await serve({ requirepass: 'secret' }));
    socket.write(request);
    expect(await untilClosed()).toBe(`-ERR Protocol error: unauthenticated ${what} length\r\n`);
  });

  test('a large request may follow AUTH in the same write', async () => {
    const { socket, untilClosed } = await dial(await serve({ requirepass: 'secret' }));
    socket.end(`AUTH secret\r\n*3\r\n$6\r\nAPPEND\r\n$1\r\nk\r\n$20000\r\n${'v'.repeat(20_000)}\r\n`);
    expect(await untilClosed()).toBe('+OK\r\n:20000\r\n');
  });

  test('a client without the password cannot pile up replies', async () => {
    const server = await serve({ requirepass: 'secret' });
    const { socket } = await dial(server);
    socket.pause().write(`${'x'.repeat(128)} ${'y'.repeat(128)}\r\n`.repeat(50_000));
    await until(() => stat(server, 'client_output_buffer_limit_disconnections') === 1);
    expect(stat(server, 'connected_clients')).toBe(1);
  });

  test('DEBUG and protected settings are off', async () => {
    const { say } = await dial(await serve());
    expect(await say('DEBUG CHECK')).toMatch(/^-ERR DEBUG command not allowed/);
    expect(await say('CONFIG SET dbfilename other')).toMatch(/can't set protected config/);
  });

  test('a Unix socket has the mode asked for, and is not taken from a running server', async () => {
    const unixsocket = join(folderWith(), 'russet.sock');
    await serve({ unixsocket, unixsocketperm: '700' });
    await expect(serve({ unixsocket })).rejects.toThrow(
      `Cannot listen on ${unixsocket}: it is already in use`,
    );
    expect(await wire(connect(unixsocket)).say('CLIENT INFO')).toContain(`addr=${unixsocket}:0`);
    expect(statSync(unixsocket).mode & 0o777).toBe(0o700);
  });
});

describe('limits', () => {
  test('a malformed request closes only its own connection, after the replies before it', async () => {
    const server = await serve();
    const [bad, good] = [await dial(server), await dial(server)];
    bad.socket.write('PING\r\n*1\r\n$x\r\n');
    expect(await bad.untilClosed()).toBe('+PONG\r\n-ERR Protocol error: invalid bulk length\r\n');
    expect(await good.say('PING')).toBe('+PONG\r\n');
  });

  test('maxclients', async () => {
    const server = await serve({ maxclients: 1 });
    const first = await dial(server);
    expect(await (await dial(server)).untilClosed()).toBe('-ERR max number of clients reached\r\n');
    first.socket.write('QUIT\r\n');
    await first.untilClosed();
    expect(await (await dial(server)).say('INFO stats')).toContain('rejected_connections:1');
  });

  test.each([
    ['one request', `*2\r\n$4\r\nECHO\r\n$${3 * MEGABYTE}\r\n${'v'.repeat(2 * MEGABYTE)}`],
    ['a transaction', `MULTI\r\n${`ECHO ${'v'.repeat(50_000)}\r\n`.repeat(40)}`],
    ['what follows a blocked command', `BLPOP list 0\r\n${'PING\r\n'.repeat(400_000)}`],
  ])('the query buffer limit covers %s', async (_, input) => {
    const server = await serve({ 'client-query-buffer-limit': '1mb' });
    const { socket, untilClosed } = await dial(server);
    socket.write(input);
    await untilClosed();
    expect(stat(server, 'client_query_buffer_limit_disconnections')).toBe(1);
  });

  test.each(['pubsub 1mb 0 0', 'pubsub 0 1mb 0'])(
    'a subscriber that does not read is closed at %s',
    async (limit) => {
      const server = await serve({ 'client-output-buffer-limit': limit });
      const { socket, say } = await dial(server);
      await say('SUBSCRIBE news');
      socket.pause();
      await until(() => server.engine.call('PUBLISH', 'news', new Uint8Array(MEGABYTE)) === 0);
      expect(stat(server, 'client_output_buffer_limit_disconnections')).toBe(1);
    },
  );

  test.each([
    ['subscriber', 'SUBSCRIBE news'],
    ['monitor', 'MONITOR'],
    ['replica', 'PSYNC ? -1'],
  ])('a %s that stays over its soft limit is closed, though nothing more is sent', async (_, command) => {
    const server = await serve({ 'client-output-buffer-limit': 'pubsub 0 1mb 1 replica 0 1mb 1' });
    const { socket } = await dial(server);
    socket.write(`${command}\r\n`);
    await once(socket, 'data');
    await until(() => !/state=(?!online)/.test(server.engine.call('INFO', 'replication')));
    socket.pause();
    server.engine.call('PUBLISH', 'news', 'v'.repeat(24 * MEGABYTE));
    const startedAt = Date.now();
    // Any command would be more output for a monitor.
    await until(() => server.engine.core.stats.outputBufferDisconnections === 1);
    expect(Date.now() - startedAt).toBeGreaterThan(900);
  });

  test("a slow reader's commands wait for it, and it loses nothing", async () => {
    const server = await serve();
    server.engine.call('SET', 'k', new Uint8Array(MEGABYTE));
    const { socket, untilClosed } = await dial(server);
    socket.pause().end('GET k\r\nINCR done\r\n'.repeat(40));
    const unsent = () =>
      Math.max(...[...server.engine.core.clients.values()].map((client) => client.transport.pendingOutput));
    await until(() => unsent() > 4 * MEGABYTE);
    const other = await dial(server);
    for (let turns = 0; turns < 50; turns++) await other.say('PING');
    expect(unsent()).toBeLessThan(6 * MEGABYTE);
    expect(Number(server.engine.call('GET', 'done'))).toBeLessThan(40);
    socket.resume();
    expect((await untilClosed()).match(/^:\d+/gm)).toEqual(Array.from({ length: 40 }, (_, i) => `:${i + 1}`));
  });

  test('a deep pipeline lets another client in, though it has all arrived', async () => {
    const server = await serve({ 'enable-debug-command': 'yes' });
    const [greedy, modest] = [await dial(server), await dial(server)];
    greedy.socket.write('DEBUG SLEEP 0.003\r\nINCR done\r\n'.repeat(50));
    await greedy.read();
    expect(Number((await modest.say('INCRBY done 0')).slice(1))).toBeLessThan(25);
  });

  test('timeout spares a client while it reads a large reply, but not once it stops', async () => {
    const server = await serve({ timeout: 60 });
    const [reader, stalled] = [await dial(server), await dial(server)];
    server.engine.call('SETRANGE', 'k', 48 * MEGABYTE, 'v');
    stalled.socket.pause().write('GET k\r\n');
    expect(await readSlowly(server, reader.socket, 'GET k', 48 * MEGABYTE)).toBe(true);
    await until(() => stat(server, 'connected_clients') === 2);
  });

  test('timeout closes a silent client, but not one that waits', async () => {
    const server = await serve({ timeout: 60 });
    const { clock, core } = server.engine;
    const [silent, subscriber, blocked] = [await dial(server), await dial(server), await dial(server)];
    await Promise.all([
      silent.say('PING'),
      subscriber.say('SUBSCRIBE news'),
      blocked.say('PING\r\nBLPOP list 0'),
    ]);
    await until(() => stat(server, 'blocked_clients') === 1);
    clock.advance(61_000);
    core.background.tick();
    expect(await silent.untilClosed()).toBe('');
    expect([server.engine.call('PUBLISH', 'news', 'a'), stat(server, 'blocked_clients')]).toEqual([1, 1]);
  });
});
