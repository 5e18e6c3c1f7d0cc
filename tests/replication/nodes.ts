import { once } from 'node:events';
import { type AddressInfo, connect as connectSocket, createServer, type Socket } from 'node:net';
import { connect } from '@russet/resp/client';
import { startServer } from '@russet/server';
import { expect, onTestFinished, vi } from 'vitest';
import { startRedis } from '../support';

export const HOST = '127.0.0.1';

const asText = (reply) =>
  Array.isArray(reply) ? reply.map(asText) : Buffer.isBuffer(reply) ? reply.toString('latin1') : reply;

/** A connection to either kind of server. Replies are text, and an error is `-` and its message. */
export async function open(port: number) {
  const client = await connect({ port });
  onTestFinished(() => client.close());
  const call = (...command) => client.send(command).then(asText, (error) => `-${error.message}`);
  const info = async () => {
    const lines = (await call('INFO')).split('\r\n');
    return Object.fromEntries(lines.map((line) => line.split(/:(.*)/, 2)));
  };
  return { port, call, info };
}

export type Node = Awaited<ReturnType<typeof open>>;

export async function russet(config = {}, options = {}) {
  const warnings: string[] = [];
  const server = await startServer({
    config: { 'enable-debug-command': 'yes', ...config },
    log: (level, message) => level === 'warning' && warnings.push(message),
    ...options,
  });
  onTestFinished(() => server.close());
  return { ...(await open(server.port)), server, warnings };
}

export async function redis(flags: string[] = [], program?: string) {
  const server = await startRedis(['--repl-diskless-sync-delay', '0', ...flags], program);
  onTestFinished(server.close);
  return open(server.port);
}

export function eventually(check: () => unknown) {
  return vi.waitFor(check, { timeout: 30_000, interval: 20 });
}

export function shows(node: Node, fields: Record<string, unknown>) {
  return eventually(async () => expect(await node.info()).toMatchObject(fields));
}

export async function follow(replica: Node, primary: { port: number }) {
  expect(await replica.call('REPLICAOF', HOST, primary.port)).toBe('OK');
  await shows(replica, { master_link_status: 'up' });
}

export function caughtUp(primary: Node, ...replicas: Node[]) {
  return eventually(async () => {
    const { master_replid, master_repl_offset } = await primary.info();
    for (const replica of replicas)
      expect(await replica.info()).toMatchObject({
        master_link_status: 'up',
        master_replid,
        master_repl_offset,
      });
  });
}

/** A listener that the test scripts. Its sockets end with the test. */
export async function listen(onSocket: (socket: Socket) => void) {
  const sockets: Socket[] = [];
  const server = createServer((socket) => {
    sockets.push(socket.on('error', () => {}));
    onSocket(socket);
  });
  await once(server.listen(0, HOST), 'listening');
  const cut = () => {
    for (const socket of sockets.splice(0)) socket.destroy();
  };
  onTestFinished(() => {
    server.close();
    cut();
  });
  return { port: (server.address() as AddressInfo).port, cut };
}

/** A link to a server that can be cut after any number of the server's bytes. */
export async function cable(to: { port: number }) {
  let allowance = Number.POSITIVE_INFINITY;
  const { port, cut } = await listen((near) => {
    const far = connectSocket(to.port, HOST).on('error', () => {});
    near.on('close', () => far.destroy()).pipe(far);
    far.on('close', () => near.end());
    far.on('data', (chunk) => {
      near.write(chunk.subarray(0, allowance));
      allowance -= chunk.length;
      if (allowance > 0) return;
      allowance = Number.POSITIVE_INFINITY;
      far.destroy();
    });
  });
  const cutAfter = (bytes: number) => {
    allowance = bytes;
  };
  return { port, cut, cutAfter };
}
