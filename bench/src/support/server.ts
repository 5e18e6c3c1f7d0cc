import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { type Client, connect } from '@russet/resp/client';

/** A command line that starts a server. */
export type Program = readonly string[];

export const RUSSET: Program = [
  process.execPath,
  fileURLToPath(new URL('../../../apps/server/dist/main.js', import.meta.url)),
];

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** A server process on loopback, in memory only unless its flags say otherwise. */
export class Server {
  private constructor(
    readonly port: number,
    readonly client: Client,
    private readonly child: ChildProcess,
  ) {}

  /** Starts a server, hands it to `use`, and stops it. */
  static async with<Result>(
    [command, ...args]: Program,
    use: (server: Server) => Promise<Result>,
  ): Promise<Result> {
    const port = await freePort();
    const dir = mkdtempSync(join(tmpdir(), 'russet-bench-'));
    const flags = [
      '--port',
      String(port),
      '--bind',
      '127.0.0.1',
      '--dir',
      dir,
      '--save',
      '',
      '--enable-debug-command',
      'yes',
    ];
    const child = spawn(command, [...args, ...flags], { stdio: ['ignore', 'ignore', 'inherit'] });
    const exited = once(child, 'exit');
    let client: Client | undefined;
    try {
      while (client === undefined) {
        if (child.exitCode !== null) throw new Error(`${command} did not start`);
        client = await connect({ port }).catch(() => sleep(20, undefined));
      }
      return await use(new Server(port, client, child));
    } finally {
      client?.close();
      child.kill('SIGKILL');
      await exited;
      rmSync(dir, { recursive: true });
    }
  }

  /** As `with`, for several at once. */
  static withAll<Result>(programs: Program[], use: (servers: Server[]) => Promise<Result>): Promise<Result> {
    if (programs.length === 0) return use([]);
    return Server.with(programs[0], (first) =>
      Server.withAll(programs.slice(1), (rest) => use([first, ...rest])),
    );
  }

  async info(field: string): Promise<string> {
    return new RegExp(`^${field}:(.*)\r$`, 'm').exec(String(await this.client.call('INFO')))?.[1] ?? '';
  }

  /** User and system time of all its threads. */
  async cpuMicroseconds(): Promise<number> {
    return (Number(await this.info('used_cpu_sys')) + Number(await this.info('used_cpu_user'))) * 1e6;
  }

  residentBytes(): number {
    return (
      1024 * Number(execFileSync('ps', ['-o', 'rss=', '-p', String(this.child.pid)], { encoding: 'utf8' }))
    );
  }

  /** Sends `count` commands, a batch at a time. */
  async fill(count: number, commandAt: (index: number) => (string | number)[]): Promise<void> {
    for (let from = 0; from < count; from += 500) {
      await Promise.all(
        Array.from({ length: Math.min(500, count - from) }, (_, i) => this.client.send(commandAt(from + i))),
      );
    }
  }
}
