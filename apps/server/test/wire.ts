import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startServer } from '../src';

/** A server that closes when the test ends. */
export async function serve(config = {}, options = {}) {
  const server = await startServer({ config, ...options });
  onTestFinished(() => server.close());
  return server;
}

/** A folder of these files that is removed when the test ends. */
export function folderWith(files: Record<string, string | Uint8Array> = {}): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'russet-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, contents] of Object.entries(files)) writeFileSync(join(folder, name), contents);
  return folder;
}

/** Any bytes out, and whatever comes back. */
export function wire(socket: Socket) {
  onTestFinished(() => void socket.destroy());
  let received = '';
  let isClosed = false;
  let wake = () => {};
  socket.setEncoding('latin1').on('error', () => {});
  socket.on('data', (text) => {
    received += text;
    wake();
  });
  socket.on('close', () => {
    isClosed = true;
    wake();
  });
  /** What arrives until `isEnough`, or until the connection closes. */
  const read = async (isEnough = (text: string) => text.endsWith('\r\n')) => {
    while (!isClosed && !isEnough(received)) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
    const text = received;
    received = '';
    return text;
  };
  const say = (line: string) => {
    socket.write(`${line}\r\n`);
    return read();
  };
  return { socket, read, say, untilClosed: () => read(() => false) };
}

export async function dial({ port }: { port: number }, options = {}) {
  const line = wire(connect({ host: '127.0.0.1', port, ...options }));
  await once(line.socket, 'connect');
  return line;
}

/** Says whether `size` bytes of a reply arrive, when each 8 MB takes 40 seconds of the server's clock. */
export async function readSlowly({ engine }, socket: Socket, command: string, size: number) {
  const step = 8 * 2 ** 20;
  let received = 0;
  socket.removeAllListeners('data').write(`${command}\r\n`);
  for await (const { length } of socket.iterator({ destroyOnReturn: false })) {
    received += length;
    if (received >= size) return true;
    if (received % step >= length) continue;
    engine.clock.advance(40_000);
    for (let tick = 0; tick < 3; tick++) engine.core.background.tick();
  }
  return false;
}
