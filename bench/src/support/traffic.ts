import { once } from 'node:events';
import { connect } from 'node:net';
import { encodeCommand } from '@russet/resp';
import type { Command } from './applications';
import type { Server } from './server';

const CONNECTIONS = 16;
const LAST_COMMAND = encodeCommand(['ECHO', '~end']);
const LAST_REPLY = '$4\r\n~end\r\n';

/** Prepared as bytes, so that the client costs little. Its last reply shows that all have arrived. */
export function roundTrip(commands: Command[]): Buffer {
  return Buffer.concat([...commands.map((command) => encodeCommand(command)), LAST_COMMAND]);
}

/** Sends the round trips over several connections, each waiting for its replies. Gives the server's CPU time in µs. */
export async function play(server: Server, roundTrips: Buffer[]): Promise<number> {
  const before = await server.cpuMicroseconds();
  let next = 0;
  const converse = () => {
    const socket = connect({ port: server.port, host: '127.0.0.1', noDelay: true });
    const send = () => (next < roundTrips.length ? socket.write(roundTrips[next++]) : socket.end());
    let tail = '';
    socket.on('connect', send).on('data', (chunk) => {
      tail = (tail + chunk.subarray(-LAST_REPLY.length).toString('latin1')).slice(-LAST_REPLY.length);
      if (tail !== LAST_REPLY) return;
      tail = '';
      send();
    });
    return once(socket, 'close');
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, converse));
  const errors = await server.info('total_error_replies');
  if (errors !== '0') throw new Error(`The load met ${errors} errors`);
  return (await server.cpuMicroseconds()) - before;
}
