import { once } from 'node:events';
import { type AddressInfo, createServer, type ListenOptions, type Server, type Socket } from 'node:net';
import { type Core, integer, setting, TEXT, words } from '@russet/keyspace/host';
import { pathOf } from '../config/paths';
import { StartupError } from '../startup-error';
import { Capacity } from './capacity';
import { Connection, type Peer } from './connection';
import { HAS_RAW_SOCKETS } from './raw-socket';
import { protectedMode, tcpBacklog, tcpKeepAlive, unixSocket } from './settings';
import { logInByCertificate, TlsServers, tlsPort } from './tls';
import { SocketFile } from './unix-socket';

export const port = setting({
  name: 'port',
  type: integer(0, 65535),
  default: 6379,
  access: 'startup',
  summary: 'The TCP port; 0 is none.',
});

export const bind = setting({
  name: 'bind',
  type: TEXT,
  default: '127.0.0.1 -::1',
  access: 'startup',
  multiword: true,
  summary: 'The addresses to listen on. `*` and `::*` mean all; a leading minus makes one optional.',
});

const WILDCARDS: Record<string, string> = { '*': '0.0.0.0', '::*': '::' };
const ADDRESS_UNAVAILABLE = ['EADDRNOTAVAIL', 'EAFNOSUPPORT', 'EPROTONOSUPPORT', 'ENOPROTOOPT'];
const MAX_PORTS_TRIED = 16;
const CAUSES: Record<string, string> = { EADDRINUSE: 'it is already in use', EACCES: 'permission denied' };

const DENIED =
  'DENIED Russet is running in protected mode, because the default user has no password, and accepts only ' +
  'connections from this machine. Set a password with requirepass, or turn protected-mode off.';

/** The listening sockets of a server, and who is let in through them. */
export class Listeners {
  /** Each opens a further port, for another protocol, once those for RESP are open. */
  readonly others: (() => Promise<void>)[] = [];
  private readonly servers: Server[] = [];
  private socketFile: SocketFile | undefined = undefined;

  constructor(private readonly core: Core) {}

  /** With `anyPort`, the system chooses the TCP port, and with `anyTlsPort` the TLS port. */
  async open(anyPort = false, anyTlsPort = false): Promise<void> {
    const { config } = this.core;
    const capacity = this.core.use(Capacity);
    capacity.fitToSystem();
    const plain = () =>
      createServer({ pauseOnConnect: HAS_RAW_SOCKETS, allowHalfOpen: true }, (socket) => {
        const connection = this.accept(socket);
        if (connection !== undefined) capacity.hold(connection.socket);
      });
    if (anyPort || config.get(port) !== 0)
      config.record(port, await this.listenOnTcp(anyPort ? 0 : config.get(port), plain));
    if (anyTlsPort || config.get(tlsPort) !== 0) {
      const tls = process.getBuiltinModule('node:tls');
      const secure = () => this.core.use(TlsServers).create(tls.createServer);
      const chosen = await this.listenOnTcp(config.get(tlsPort), () =>
        secure()
          .on('connection', (socket: Socket) =>
            capacity.isOutOfDescriptors ? socket.destroy() : capacity.hold(socket),
          )
          .on('secureConnection', (socket) => {
            const connection = this.accept(socket);
            if (connection !== undefined) logInByCertificate(connection.client, socket);
          }),
      );
      config.record(tlsPort, chosen);
    }
    const path = pathOf(this.core, unixSocket);
    if (path !== '') await this.listenOnPath(plain(), path);
    for (const open of this.others) await open();
    if (this.servers.length === 0) throw new StartupError('Nothing to listen on: set a port or a unixsocket');
  }

  /** The URL of a TCP port, by the first bind address. */
  urlOf(scheme: string, portNumber: number): string {
    const [address = ''] = words(this.core.config.get(bind));
    const host = address
      .replace(/^-/, '')
      .replace(/^(\*|0\.0\.0\.0)$/, '127.0.0.1')
      .replace(/^::\*?$/, '::1');
    return `${scheme}://${endpoint(host, portNumber)}`;
  }

  /** Everywhere that clients can connect. */
  get addresses(): string[] {
    const { config } = this.core;
    const ports = [
      ['redis', config.get(port)],
      ['rediss', config.get(tlsPort)],
    ] as const;
    const urls = ports
      .filter(([, number]) => number !== 0)
      .map(([scheme, number]) => this.urlOf(scheme, number));
    return [...urls, pathOf(this.core, unixSocket)].filter((address) => address !== '');
  }

  /** Stops accepting. Open connections are left alone. */
  close(): void {
    this.closeFrom(0);
    this.socketFile?.release();
  }

  /** Listens on one port of every bind address, and returns it. 0 asks for any that is free on them all. */
  async listenOnTcp(wanted: number, makeServer: () => Server): Promise<number> {
    const first = this.servers.length;
    for (let tried = 1; ; tried++) {
      try {
        return await this.listenOnEachAddress(wanted, makeServer);
      } catch (error) {
        const isTaken = codeOf((error as Error).cause) === 'EADDRINUSE';
        if (wanted !== 0 || !isTaken || tried === MAX_PORTS_TRIED) throw error;
        this.closeFrom(first);
      }
    }
  }

  private async listenOnEachAddress(wanted: number, makeServer: () => Server): Promise<number> {
    let chosen = wanted;
    for (const address of words(this.core.config.get(bind))) {
      const name = address.replace(/^-/, '');
      const host = WILDCARDS[name] ?? name;
      const server = makeServer();
      try {
        await this.listen(server, { host, port: chosen, ipv6Only: host.includes(':') });
        chosen = (server.address() as AddressInfo).port;
      } catch (error) {
        if (name === address || !ADDRESS_UNAVAILABLE.includes(codeOf(error)))
          throw cannotListen(endpoint(host, chosen), error);
      }
    }
    return chosen;
  }

  private closeFrom(index: number): void {
    for (const server of this.servers.splice(index)) server.close();
  }

  private accept(socket: Socket): Connection | undefined {
    const { core } = this;
    const peer = peerOf(socket, core.config.get(unixSocket));
    const refusal = this.refusalOf(peer);
    if (refusal !== undefined) {
      core.stats.connectionsRejected++;
      socket.on('error', () => socket.destroy()).write(`-${refusal}\r\n`, () => socket.destroy());
      // A plain socket is not counted yet, so its descriptor goes back before the next is accepted. The line has left.
      if (!('encrypted' in socket)) socket.destroy();
      return undefined;
    }
    core.stats.connectionsReceived++;
    const keepAliveSeconds = core.config.get(tcpKeepAlive);
    return new Connection(
      core,
      socket.setNoDelay().setKeepAlive(keepAliveSeconds > 0, keepAliveSeconds * 1000),
      peer,
    );
  }

  private refusalOf({ isLocal }: Peer): string | undefined {
    const { config, requiresPassword } = this.core;
    if (this.core.use(Capacity).isFull) return 'ERR max number of clients reached';
    return !isLocal && !requiresPassword && config.get(protectedMode) ? DENIED : undefined;
  }

  private async listenOnPath(server: Server, path: string): Promise<void> {
    const file = new SocketFile(path);
    this.socketFile = file;
    try {
      await file.prepare();
      await this.listen(server, { path: file.address });
      file.setPermissions(this.core.config);
    } catch (error) {
      throw cannotListen(path, error);
    }
  }

  private async listen(server: Server, options: ListenOptions): Promise<void> {
    await once(server.listen({ ...options, backlog: this.core.config.get(tcpBacklog) }), 'listening');
    server.on('error', (error) =>
      this.core.log('warning', `Could not accept a connection: ${error.message}`),
    );
    this.servers.push(server);
  }
}

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException | undefined)?.code ?? '';
}

function cannotListen(where: string, cause: unknown): StartupError {
  const reason = CAUSES[codeOf(cause)] ?? (cause as Error).message.trim();
  return new StartupError(`Cannot listen on ${where}: ${reason}`, { cause });
}

function endpoint(host: string, portNumber: number | undefined): string {
  return `${host.includes(':') ? `[${host}]` : host}:${portNumber}`;
}

export function peerOf({ remoteAddress, remotePort, localAddress, localPort }: Socket, path: string): Peer {
  if (localAddress === undefined) return { address: `${path}:0`, localAddress: `${path}:0`, isLocal: true };
  return {
    address: endpoint(remoteAddress ?? '?', remotePort),
    localAddress: endpoint(localAddress, localPort),
    isLocal: remoteAddress === '127.0.0.1' || remoteAddress === '::1',
  };
}
