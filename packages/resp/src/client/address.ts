import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import type { CommandArgument } from '../frames';

export interface ConnectOptions {
  /** 127.0.0.1 unless given. */
  host?: string;
  /** 6379 unless given. */
  port?: number;
  /** A Unix socket, used instead of host and port. */
  path?: string;
  /** `{}` checks the server's certificate against the system's authorities. */
  tls?: ConnectionOptions;
  username?: string;
  password?: string;
  db?: number;
  /** Milliseconds of silence, while connecting or waiting for a reply, that end the connection. */
  timeout?: number;
  /** Ends the connection, or the attempt to make it. */
  signal?: AbortSignal;
}

/** Reads `redis[s]://[[user:]password@]host[:port][/db]`. Errors leave the URL out, as it may hold a password. */
export function parseUrl(text: string): ConnectOptions {
  if (!URL.canParse(text))
    throw new Error('Invalid URL: expected redis://[[user:]password@]host[:port][/db]');
  const url = new URL(text);
  const scheme = /^(?:redis|valkey)(s?):$/.exec(url.protocol);
  if (!scheme) throw new Error('Invalid URL: it must start with redis:// or rediss://');
  if (!/^\/?\d*$/.test(url.pathname)) throw new Error('Invalid URL: the path must be a database number');
  const options: ConnectOptions = {};
  if (url.hostname) options.host = url.hostname.replace(/^\[|\]$/g, '');
  if (url.port) options.port = Number(url.port);
  if (scheme[1]) options.tls = {};
  // As in redis-cli, a lone word before the @ is the password.
  if (url.username && url.password) options.username = decodeURIComponent(url.username);
  if (url.username || url.password) options.password = decodeURIComponent(url.password || url.username);
  if (url.pathname.length > 1) options.db = Number(url.pathname.slice(1));
  return options;
}

/** `host:port` or the socket's path, for prompts and messages. */
export function describeAddress({ host = '127.0.0.1', port = 6379, path }: ConnectOptions): string {
  return path ?? `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** The commands that log in and select the database. */
export function openingCommands({ username, password, db }: ConnectOptions): CommandArgument[][] {
  const commands: CommandArgument[][] = [];
  if (password !== undefined) commands.push(username ? ['AUTH', username, password] : ['AUTH', password]);
  if (db) commands.push(['SELECT', db]);
  return commands;
}

/** A connected socket, with nothing sent on it yet. */
export async function openSocket(options: ConnectOptions): Promise<Socket> {
  const { host = '127.0.0.1', port = 6379, path, tls, timeout = 0, signal } = options;
  const target = path === undefined ? { host, port, signal } : { path, signal };
  const socket = tls
    ? process
        .getBuiltinModule('node:tls')
        .connect({ servername: isIP(host) ? undefined : host, ...tls, ...target })
    : connect(target);
  const giveUp = () => socket.destroy(new Error(`No connection within ${timeout} ms`));
  socket.setTimeout(timeout).once('timeout', giveUp);
  await once(socket, tls ? 'secureConnect' : 'connect');
  return socket.off('timeout', giveUp).setNoDelay();
}
