import { writeSync } from 'node:fs';
import { Socket, type SocketConstructorOpts } from 'node:net';
import { wordAddressable } from '@russet/bytes/internals';

// The only code that reaches into a socket's private handle.
interface Handle {
  fd: number;
  bytesWritten: number;
  writeQueueSize: number;
  /** Under TLS, the plain one. */
  _parent?: Handle;
}

type WithHandle = Socket & { _handle: Handle | null };

/** Bun and Deno imitate Node's sockets, but not what is private to them. */
export const HAS_RAW_SOCKETS = process.versions.bun === undefined && process.versions.deno === undefined;

/** One buffer serves every socket of the process, since each read is consumed before the next. */
let buffer: Uint8Array | undefined;

/**
 * Makes an accepted socket read into one reused buffer, where 'data' events would allocate one per read.
 * Node offers that (`onread`) only when a `Socket` is constructed, so the socket's private handle moves to a new one.
 * The accepted socket must be plain, not TLS, and from a server with `pauseOnConnect`.
 */
export function readIntoSharedBuffer(
  accepted: Socket,
  onBytes: (bytes: Uint8Array, length: number) => void,
): Socket {
  const owner = accepted as WithHandle;
  const handle = owner._handle;
  owner._handle = null;
  accepted.destroy();
  buffer ??= wordAddressable(256 * 1024);
  const callback = (length: number, bytes: Uint8Array) => {
    onBytes(bytes, length);
    return true;
  };
  return new Socket({ handle, allowHalfOpen: true, onread: { buffer, callback } } as SocketConstructorOpts);
}

/** For `writeAtOnce`. Windows has none, and gives -1. */
export function descriptorOf(socket: Socket): number {
  return (socket as WithHandle)._handle?.fd ?? -1;
}

/**
 * Writes what the kernel takes at once, past the stream machinery, and returns how much that was. The rest, like any error,
 * is left to `socket.write`. The socket must be plain and open, with nothing queued.
 */
export function writeAtOnce(descriptor: number, bytes: Uint8Array, length: number): number {
  if (descriptor < 0) return 0;
  try {
    return writeSync(descriptor, bytes, 0, length);
  } catch {
    return 0;
  }
}

/** How much of what `socket.write` was given the kernel has taken. The stream shows nothing until a write is whole. */
export function bytesTaken(socket: Socket): number {
  if (!HAS_RAW_SOCKETS) return socket.bytesWritten - socket.writableLength;
  const handle = (socket as WithHandle)._handle;
  const plain = handle?._parent ?? handle;
  return plain === null ? 0 : plain.bytesWritten - plain.writeQueueSize;
}
