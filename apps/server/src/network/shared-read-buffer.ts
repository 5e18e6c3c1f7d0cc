import { Socket, type SocketConstructorOpts } from 'node:net';

/** One buffer serves every socket of the process, since each read is consumed before the next. */
let buffer: Uint8Array | undefined;

/**
 * Makes an accepted socket read into one reused buffer, where 'data' events would allocate one per read.
 * Node offers that (`onread`) only when a `Socket` is constructed, so the socket's private handle moves to a new one.
 * The accepted socket must come from a server with `pauseOnConnect`.
 */
export function readIntoSharedBuffer(
  accepted: Socket,
  onBytes: (bytes: Uint8Array, length: number) => void,
): Socket {
  const owner = accepted as Socket & { _handle: unknown };
  const handle = owner._handle;
  owner._handle = null;
  accepted.destroy();
  buffer ??= new Uint8Array(256 * 1024);
  const callback = (length: number, bytes: Uint8Array) => {
    onBytes(bytes, length);
    return true;
  };
  return new Socket({ handle, allowHalfOpen: true, onread: { buffer, callback } } as SocketConstructorOpts);
}
