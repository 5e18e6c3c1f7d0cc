import { type Client, connect, type Reply } from '@russet/resp/client';
import { type RussetServer, startServer } from '@russet/server';

export const KEY = 's';

const BATCH = 10_000;

export type Fields = (i: number) => (string | number)[];

/** 300 entries a millisecond. */
export function idOf(i: number): string {
  return `${1_700_000_000_000 + Math.floor(i / 300)}-${i % 300}`;
}

export interface Shape {
  keys: number;
  nodes: number;
  bytes: number;
}

/** A fresh server with one stream, seen only through commands. */
export class Lab {
  private constructor(
    readonly server: RussetServer,
    readonly client: Client,
  ) {}

  static async with<Result>(
    config: Record<string, number>,
    use: (lab: Lab) => Promise<Result>,
  ): Promise<Result> {
    const server = await startServer({ config });
    const client = await connect(server.url);
    try {
      return await use(new Lab(server, client));
    } finally {
      client.close();
      await server.close();
    }
  }

  async fill(count: number, fields: Fields, id = idOf): Promise<void> {
    for (let from = 0; from < count; from += BATCH) {
      const add = (_: unknown, i: number) => this.client.call('XADD', KEY, id(from + i), ...fields(from + i));
      await Promise.all(Array.from({ length: Math.min(BATCH, count - from) }, add));
    }
  }

  async shape(): Promise<Shape> {
    const info = ((await this.client.call('XINFO', 'STREAM', KEY)) as Reply[]).map(String);
    const field = (name: string) => Number(info[info.indexOf(name) + 1]);
    const bytes = Number(await this.client.call('MEMORY', 'USAGE', KEY, 'SAMPLES', 0));
    return { keys: field('radix-tree-keys'), nodes: field('radix-tree-nodes'), bytes };
  }
}

/** The shape of a new stream of `count` entries. */
export function shapeOf(count: number, fields: Fields, config: Record<string, number> = {}): Promise<Shape> {
  return Lab.with(config, async (lab) => {
    await lab.fill(count, fields);
    return lab.shape();
  });
}
