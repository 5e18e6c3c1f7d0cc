import { startServer } from '@russet/server';
import { Redis } from 'ioredis';
import { createClient } from 'redis';
import { onTestFinished } from 'vitest';

/** Closes it when the test ends, before whatever was opened earlier. */
export function closing(resource, close = () => resource.close()) {
  onTestFinished(async () => void (await close()));
  return resource;
}

export async function serve(options = {}) {
  return closing(await startServer(options));
}

export function ioredis(server, options = {}) {
  const client = new Redis(server.url, options);
  return closing(client, () => client.disconnect());
}

export async function nodeRedis(server, options = {}) {
  const client = await createClient({ url: server.url, ...options }).connect();
  return closing(client, () => client.destroy());
}
