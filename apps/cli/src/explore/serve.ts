import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream/promises';
import type { SavedFile } from './saved-file';

const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;
const CHUNK_BYTES = 2 ** 20;

function answer(response: ServerResponse, status: number, body: string, type = 'text/plain'): void {
  response.writeHead(status, { 'content-type': `${type}; charset=utf-8` }).end(body);
}

async function* bytesOf({ handle }: SavedFile, start: number, end: number): AsyncGenerator<Uint8Array> {
  for (let at = start; at < end; at += CHUNK_BYTES) {
    const length = Math.min(CHUNK_BYTES, end - at);
    const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, at);
    if (bytesRead < length) throw new Error('The file has shrunk');
    yield buffer;
  }
}

async function sendRange(response: ServerResponse, file: SavedFile, range = ''): Promise<void> {
  const [, first, last] = (/^bytes=(\d+)-(\d+)$/.exec(range) ?? []).map(Number);
  const { size, mtimeMs } = await file.handle.stat();
  if (size !== file.stats.size || mtimeMs !== file.stats.mtimeMs)
    return answer(response, 409, 'the file has been written to; run `russet explore` again');
  if (!(first <= last && last < size)) return answer(response, 416, 'Ask for one range within the file.\n');
  response.writeHead(206, {
    'content-type': 'application/octet-stream',
    'content-length': last + 1 - first,
    'content-range': `bytes ${first}-${last}/${size}`,
  });
  await pipeline(bytesOf(file, first, last + 1), response);
}

/**
 * Serves one page on loopback, and ranges of its file, and returns its address. That may be a whole database, so a random
 * path keeps out the machine's other users, and the check of Host keeps out a site that points its own name here.
 */
export async function serve(page: string, port: number, file?: SavedFile): Promise<string> {
  const path = `/${randomBytes(12).toString('hex')}`;
  const server = createServer(({ headers, url = '' }, response) => {
    const [asked] = url.split('?');
    response.setHeader('cache-control', 'no-store');
    if (!LOOPBACK_HOST.test(headers.host ?? '')) answer(response, 403, 'Use 127.0.0.1 or localhost.\n');
    else if (asked === path) answer(response, 200, page, 'text/html');
    else if (file && asked === `${path}/file`)
      sendRange(response, file, headers.range).catch(() => response.destroy());
    else answer(response, 404, 'Use the whole address that russet printed.\n');
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`;
}
