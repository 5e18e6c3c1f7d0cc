import { readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { type Core, integer, SettingError, setting } from '@russet/keyspace/host';
import { StartupError } from '../startup-error';

/** File descriptors for Node itself, the listeners, the data files and their locks, and `SPARE_SOCKETS`. */
const RESERVED = 64;
/** For connections that are no client yet or any more: in a TLS handshake, or taking their last reply. */
const SPARE_SOCKETS = 8;

export const maxClients = setting({
  name: 'maxclients',
  type: integer(1, 2 ** 32 - 1),
  default: 10000,
  summary: `The most connections at once. It is lowered to \`ulimit -n\` less ${RESERVED}.`,
  apply: (core, count) => core.use(Capacity).check(count),
});

/** Keeps connections from taking the file descriptors that saving needs. */
export class Capacity {
  /** The most clients that the system allows, once the server has started. */
  private room = Infinity;
  private sockets = 0;

  constructor(private readonly core: Core) {}

  get isOutOfDescriptors(): boolean {
    return this.sockets >= this.room + SPARE_SOCKETS;
  }

  get isFull(): boolean {
    return this.isOutOfDescriptors || this.core.clients.size >= this.core.config.get(maxClients);
  }

  fitToSystem(): void {
    const { config, log } = this.core;
    const limit = openFileLimit();
    this.room = limit - RESERVED;
    if (this.room < 1) throw new StartupError(`ulimit -n is ${limit}, and must be over ${RESERVED}`);
    const wanted = config.get(maxClients);
    if (wanted <= this.room) return;
    config.record(maxClients, this.room);
    log('warning', `maxclients is lowered to ${this.room}: ${wanted} needs ulimit -n ${wanted + RESERVED}`);
  }

  check(count: number): void {
    if (count <= this.room) return;
    throw new SettingError(
      `The operating system is not able to handle the specified number of clients, try with ${this.room}`,
    );
  }

  /** Counts a socket until it closes. */
  hold(socket: Socket): void {
    this.sockets++;
    socket.once('close', () => this.sockets--);
  }
}

/** Node has raised it as far as it may. Only Linux shows it. */
function openFileLimit(): number {
  try {
    return Number(
      /^Max open files +(\d+)/m.exec(readFileSync('/proc/self/limits', 'latin1'))?.[1] ?? Infinity,
    );
  } catch {
    return Infinity;
  }
}
