import { closeSync, constants, openSync, realpathSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { Crc64 } from '@russet/bytes';

/** Opens a file for this process alone: `O_EXLOCK` on macOS and the BSDs, and libuv's own flag on Windows. */
const EXCLUSIVELY = process.platform === 'win32' ? 0x10000000 : 0x20 | constants.O_NONBLOCK;
const TAKEN = ['EAGAIN', 'EBUSY'];
/** Versions of Node differ in how they pad a shorter name. */
const ABSTRACT_NAME_LENGTH = 107;

type Release = () => void;

/** The kernel holds the lock, so it ends with the process, however that ends. */
export function lock(path: string): Release | undefined {
  return process.platform === 'linux' ? bindName(path) : lockBeside(path);
}

/** Node has no `flock`, but only one socket at a time can have a name in Linux's abstract namespace. */
function bindName(path: string): Release | undefined {
  const folder = realpathSync(dirname(path));
  const { dev, ino } = statSync(folder, { bigint: true });
  const text = Buffer.from(join(folder, basename(path)));
  const name = `russet-${dev}-${ino}-${new Crc64().update(text, 0, text.length).value}`;
  const holder = createServer((socket) => socket.destroy()).on('error', () => {});
  holder.listen({ path: `\0${name}`.padEnd(ABSTRACT_NAME_LENGTH, '-'), exclusive: true }).unref();
  return holder.listening ? () => holder.close() : undefined;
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
