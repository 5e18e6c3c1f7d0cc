import type { Socket } from 'node:net';
import { Random } from '@russet/bytes/internals';
import { encodeCommand } from '@russet/resp';
import { openSocket } from '@russet/resp/client';
import { idOf, KEY, Lab } from './lab';
import { FOUR_FIELDS } from './layout';

export const LOOKUPS = 20_000;
const WARM_UPS = 3;
const RUNS = 7;
const LAST_REPLY = '+PONG\r\n';

/** The requests are encoded beforehand and the replies are not decoded, so the time is the server's. */
function timePipeline(socket: Socket, commands: string[][]): Promise<number> {
  const requests = Buffer.concat([...commands, ['PING']].map((command) => encodeCommand(command)));
  return new Promise((resolve) => {
    const started = performance.now();
    let tail = '';
    socket.on('data', (chunk) => {
      tail = (tail + chunk.subarray(-LAST_REPLY.length).toString('latin1')).slice(-LAST_REPLY.length);
      if (tail !== LAST_REPLY) return;
      socket.removeAllListeners('data');
      resolve(performance.now() - started);
    });
    socket.write(requests);
  });
}

/** The median microseconds for one XRANGE of a single ID, picked uniformly from a stream of this length. */
export function timeLookups(length: number): Promise<number> {
  return Lab.with({}, async (lab) => {
    await lab.fill(length, FOUR_FIELDS);
    const socket = await openSocket({ port: lab.server.port });
    const random = new Random(length);
    const times: number[] = [];
    for (let run = 0; run < WARM_UPS + RUNS; run++) {
      const ids = Array.from({ length: LOOKUPS }, () => idOf(random.below(length)));
      times.push(
        await timePipeline(
          socket,
          ids.map((id) => ['XRANGE', KEY, id, id]),
        ),
      );
    }
    socket.destroy();
    return (times.slice(WARM_UPS).sort((a, b) => a - b)[RUNS >> 1] * 1000) / LOOKUPS;
  });
}
