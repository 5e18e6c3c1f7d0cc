import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;

/**
 * Serves one page on loopback, and returns its address. The page may hold a whole database, so a random path keeps
 * out the machine's other users, and the check of Host keeps out a site that points its own name here.
 */
export async function serve(page: string, port: number): Promise<string> {
  const path = `/${randomBytes(12).toString('hex')}`;
  const server = createServer(({ headers, url = '' }, response) => {
    const answer = (status: number, type: string, body: string) =>
      response
        .writeHead(status, { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-store' })
        .end(body);
    if (!LOOPBACK_HOST.test(headers.host ?? '')) answer(403, 'text/plain', 'Use 127.0.0.1 or localhost.\n');
    else if (url.split('?')[0] !== path)
      answer(404, 'text/plain', 'Use the whole address that russet printed.\n');
    else answer(200, 'text/html', page);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`;
}
