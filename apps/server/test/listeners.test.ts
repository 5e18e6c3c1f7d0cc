import { once } from 'node:events';
import { mkdirSync, readdirSync, statSync } from 'node:fs';
import { connect, createServer, Server } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { dial, folderWith, serve, wire } from './wire';

const HAS_IPV6 = Object.values(networkInterfaces()).some((all) =>
  all.some(({ address }) => address === '::1'),
);

/** Gives the sockets that are listening, and fails the first attempts on ::1 with these codes. */
function watchListening(...codes) {
  const { listen } = Server.prototype;
  const spy = vi.spyOn(Server.prototype, 'listen').mockImplementation(function (options) {
    if (options.host !== '::1' || codes.length === 0) return listen.call(this, options);
    process.nextTick(() => this.emit('error', Object.assign(new Error(), { code: codes.shift() })));
    return this;
  });
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.contexts.flatMap((server) => server.address() ?? []);
}

describe('by default', () => {
  test.runIf(HAS_IPV6)('it listens on one port of both loopback addresses, and nowhere else', async () => {
    const listening = watchListening();
    const { port, url } = await serve();
    expect(listening()).toMatchObject([
      { address: '127.0.0.1', port },
      { address: '::1', port },
    ]);
    expect(url).toBe(`redis://127.0.0.1:${port}`);
    expect(await (await dial({ port }, { host: '::1' })).say('PING')).toBe('+PONG\r\n');
  });

  test.each(['EADDRNOTAVAIL', 'EAFNOSUPPORT'])('it does without IPv6 after %s', async (code) => {
    const listening = watchListening(code);
    const { port } = await serve();
    expect(listening()).toMatchObject([{ address: '127.0.0.1', port }]);
  });

  test.runIf(HAS_IPV6)('a free port that is taken on ::1 is given up for another', async () => {
    const listening = watchListening('EADDRINUSE', 'EADDRINUSE');
    const { port } = await serve();
    expect(listening()).toMatchObject([{ port }, { address: '::1', port }]);
  });

  test.runIf(HAS_IPV6)(
    'a chosen port that is taken on ::1 is refused, as localhost would lead astray',
    async () => {
      const other = createServer().listen(0, '::1');
      onTestFinished(() => void other.close());
      await once(other, 'listening');
      const { port } = other.address();
      await expect(serve({}, { port })).rejects.toThrow(`:${port}: it is already in use`);
    },
  );
});

test('a host is listened on alone', async () => {
  const listening = watchListening();
  await serve({}, { host: '127.0.0.1' });
  expect(listening()).toMatchObject([{ address: '127.0.0.1' }]);
});

describe.skipIf(process.platform === 'win32')('a Unix socket', () => {
  test('is made in a dir that is too long for an address, guarded there, and removed', async () => {
    const root = folderWith();
    const dir = join(root, 'x'.repeat(150));
    mkdirSync(dir);
    const config = { unixsocket: 'r.sock', unixsocketperm: '700', save: '', appendonly: false };
    const server = await serve(config, { dir });
    expect([statSync(join(dir, 'r.sock')).mode, readdirSync(root).length]).toEqual([0o140700, 1]);
    await expect(serve(config, { dir })).rejects.toThrow('it is already in use');
    const cwd = process.cwd();
    process.chdir(dir);
    const { say } = wire(connect('r.sock'));
    process.chdir(cwd);
    expect(await say('PING')).toBe('+PONG\r\n');
    await server.close();
    expect(readdirSync(dir)).not.toContain('r.sock');
  });

  test('whose own name is too long is refused', async () => {
    const unixsocket = join(folderWith(), 'x'.repeat(150));
    await expect(serve({ unixsocket })).rejects.toThrow('the name is too long for a socket');
  });

  test('is given its group, or the server does not start', async () => {
    const unixsocket = join(folderWith(), 'r.sock');
    await expect(serve({ unixsocket, unixsocketgroup: 'no-such-group' })).rejects.toThrow('no-such-group');
    const group = process.getuid() === 0 ? 1 : process.getgroups().at(-1);
    await serve({ unixsocket, unixsocketgroup: `${group}` });
    expect(statSync(unixsocket).gid).toBe(group);
  });
});
