import { isUtf8 } from 'node:buffer';
import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import type { CommandArgument } from '../frames';
import { onSilence } from './silence';

export interface ConnectOptions {
  /** 127.0.0.1 unless given. */
  host?: string;
  /** 6379 unless given. */
  port?: number;
  /** A Unix socket, used instead of host and port. */
  path?: string;
  /** `{}` checks the server's certificate against Node's authorities. */
  tls?: ConnectionOptions;
  username?: string;
  /** An empty one with no `username` is none, as when it comes from a variable that is not set. */
  password?: string | Uint8Array;
  db?: number;
  /** Milliseconds of silence, while connecting or waiting for a reply, that end the connection. */
  timeout?: number;
  /** Ends the connection, or the attempt to make it. */
  signal?: AbortSignal;
}

/** Reads `redis[s]://[[user:]password@]host[:port][/db]`. Errors leave the URL out, as it may hold a password. */
export function parseUrl(text: string): ConnectOptions {
  // The login runs to the last @. A URL parser would end it at a #, / or ?, which passwords often hold.
  const [, start = '', login, place = text] = /^([^/]*\/\/)(?:(.*)@)?(.*)$/s.exec(text) ?? [];
  if (!URL.canParse(start + place))
    throw new Error('Invalid URL: expected redis://[[user:]password@]host[:port][/db]');
  const url = new URL(start + place);
  const scheme = /^(?:redis|valkey)(s?):$/.exec(url.protocol);
  if (!scheme) throw new Error('Invalid URL: it must start with redis:// or rediss://');
  if (!/^\/?\d*$/.test(url.pathname)) throw new Error('Invalid URL: the path must be a database number');
  const options = login ? parseLogin(login) : {};
  if (url.hostname) options.host = url.hostname.replace(/^\[|\]$/g, '');
  if (url.port) options.port = Number(url.port);
  if (scheme[1]) options.tls = {};
  if (url.pathname.length > 1) options.db = Number(url.pathname.slice(1));
  return options;
}

/** As in redis-cli, a lone word is the password. */
function parseLogin(login: string): ConnectOptions {
  const colon = login.indexOf(':');
  const bytes = percentDecoded(login.slice(colon + 1));
  const password = isUtf8(bytes) ? String(bytes) : bytes;
  return colon > 0 ? { username: String(percentDecoded(login.slice(0, colon))), password } : { password };
}

function percentDecoded(text: string): Buffer {
  if (/%(?![\da-f]{2})/i.test(text)) throw new Error('Invalid URL: a % in the login must be written as %25');
  return Buffer.concat(text.split(/%(..)/).map((part, i) => Buffer.from(part, i % 2 === 0 ? 'utf8' : 'hex')));
}

/** `host:port` or the socket's path, for prompts and messages. */
export function describeAddress({ host = '127.0.0.1', port = 6379, path }: ConnectOptions): string {
  return path ?? `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** The commands that log in and select the database. */
export function openingCommands({ username, password, db }: ConnectOptions): CommandArgument[][] {
  const commands: CommandArgument[][] = [];
  if (username && password !== undefined) commands.push(['AUTH', username, password]);
  else if (password?.length) commands.push(['AUTH', password]);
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
  const stopWatching = onSilence(socket.setTimeout(timeout), () => true, giveUp);
  await once(socket, tls ? 'secureConnect' : 'connect');
  stopWatching();
  return socket.setNoDelay();
}
