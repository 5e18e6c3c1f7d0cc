import { closeSync, constants, openSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { createServer, type ListenOptions } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { Crc64 } from '@russet/bytes';
import { randomHex } from '@russet/keyspace/host';
import { isAnyListening } from './probe';

/** Opens a file for this process alone: `O_EXLOCK` on macOS and the BSDs, and libuv's own flag on Windows. */
const EXCLUSIVELY = process.platform === 'win32' ? 0x10000000 : 0x20 | constants.O_NONBLOCK;
const TAKEN = ['EAGAIN', 'EBUSY'];
/** Versions of Node differ in how they pad a shorter name. */
const ABSTRACT_NAME_LENGTH = 107;

type Release = () => void;

/** The kernel holds the lock, so it ends with the process, however that ends. Node has no `flock` for Linux. */
export function lock(path: string): Release | undefined {
  if (process.platform !== 'linux') return lockBeside(path);
  const releaseName = bindName(path);
  if (releaseName === undefined) return undefined;
  let leave: Release | undefined;
  try {
    leave = listenBeside(path);
  } finally {
    if (leave === undefined) releaseName();
  }
  return (
    leave &&
    (() => {
      leave();
      releaseName();
    })
  );
}

/** Only one socket in a network namespace can have an abstract name. This works on any file system. */
function bindName(path: string): Release | undefined {
  const folder = realpathSync(dirname(path));
  const { dev, ino } = statSync(folder, { bigint: true });
  const name = `russet-${dev}-${ino}-${checksumOf(join(folder, basename(path)))}`;
  return listen({ path: `\0${name}`.padEnd(ABSTRACT_NAME_LENGTH, '-') });
}

/**
 * A socket in the folder is reached from every container that mounts it, and answers only while its process lives.
 * Each contender listens on its own before it tries the others', so of two that start together one sees the other.
 */
function listenBeside(path: string): Release | undefined {
  const fd = openSync(dirname(path), 'r');
  // The address of a socket is too short for many a real path.
  const folder = `/proc/self/fd/${fd}`;
  const prefix = `.russet-lock-${checksumOf(basename(path)).toString(16)}-`;
  const own = prefix + randomHex(4);
  // Where the folder is read-only or cannot hold a socket, others' sockets are still respected.
  const stopListening = listen({ path: join(folder, own), writableAll: true });
  const leave = () => {
    stopListening?.();
    closeSync(fd);
  };
  let isHeld = false;
  try {
    const others = readdirSync(dirname(path)).filter((name) => name.startsWith(prefix) && name !== own);
    if (others.length > 0 && isAnyListening(others.map((name) => join(folder, name)))) return undefined;
    if (stopListening !== undefined) for (const name of others) rmSync(join(folder, name), { force: true });
    isHeld = true;
    return leave;
  } finally {
    if (!isHeld) leave();
  }
}

function listen(options: ListenOptions): Release | undefined {
  const holder = createServer((socket) => socket.destroy()).on('error', () => {});
  holder.listen({ ...options, exclusive: true }).unref();
  return holder.listening ? () => holder.close() : undefined;
}

function checksumOf(text: string): bigint {
  const bytes = Buffer.from(text);
  return new Crc64().update(bytes, 0, bytes.length).value;
}

function lockBeside(path: string): Release | undefined {
  try {
    const fd = openSync(`${path}.lock`, constants.O_CREAT | constants.O_RDWR | EXCLUSIVELY);
    return () => closeSync(fd);
  } catch (error) {
    if (TAKEN.includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}
