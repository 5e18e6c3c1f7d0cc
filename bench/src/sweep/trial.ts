import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Server } from '../support/server';
import { dataFor, placeholders, type Size } from './data';

const RUN_MICROSECONDS = 20_000;
/** A round trip is long enough for the command to outweigh the socket, and no longer. */
const ROUND_TRIP_MICROSECONDS = 1000;
const MAX_DEPTH = 256;
/** V8 optimises a small function only after some thousands of calls. A long step spends its time in loops, which come sooner. */
const WARM_STEPS = 30_000;
const WARM_MICROSECONDS = 100_000;
const MAX_WARM_UP_RUNS = 20;
/** Trimming a stream with `~` may leave a node's worth. */
const MAX_GROWTH = 100;
const LAST_REPLY = '$4\r\n~end\r\n';

/** One step at one size, as bytes that can be played to any server. */
export class Trial {
  private readonly setUp: Buffer;
  private readonly sizes: (string | number)[][];
  private roundTrips: Buffer[] = [];
  private steps = 0;
  private dump = '';

  constructor(
    readonly step: string,
    readonly size: Size,
  ) {
    const { setUp, sizes } = dataFor(step, size);
    this.setUp = roundTrip(setUp);
    this.sizes = sizes;
  }

  /** RESTORE gets the peer's payload, which both servers can read. */
  async takeDumpFrom(peer: Server): Promise<void> {
    if (!this.step.includes('{dump}')) return;
    await converse(peer, [this.setUp]);
    const reply = await converse(peer, [roundTrip([['DUMP', this.step.split(' ')[1]]])], Infinity);
    this.dump = reply.slice(reply.indexOf('\n') + 1, -LAST_REPLY.length - 2);
  }

  /** Prepares as many steps as fill a run, if each costs this much. */
  plan(microseconds: number): void {
    const depth = Math.min(MAX_DEPTH, Math.ceil(ROUND_TRIP_MICROSECONDS / microseconds));
    const length = Math.ceil(RUN_MICROSECONDS / microseconds / depth);
    const commands = this.step
      .replace(/ #.*/, '')
      .split('; ')
      .map((command) => command.split(' ').map((word) => word.split(/[{}]/)));
    const valuesAt = placeholders(this.size);
    const stepAt = (n: number) => {
      const values = valuesAt(n);
      values.dump = this.dump;
      const fill = (parts: string[]) => parts.reduce((word, part, i) => word + (i % 2 ? values[part] : part));
      return commands.map((words) => words.map(fill));
    };
    const roundTripAt = (i: number) =>
      roundTrip(Array.from({ length: depth }, (_, j) => stepAt(i * depth + j)).flat());
    const distinct = /{(new|old)}/.test(this.step) ? length : Math.min(length, 8);
    const made = Array.from({ length: distinct }, (_, i) => roundTripAt(i));
    this.roundTrips = Array.from({ length }, (_, i) => made[i % distinct]);
    this.steps = depth * length;
  }

  /** Runs until V8 has stopped making the step faster, and sizes the runs as it goes. */
  async warmUp(server: Server, planned: number): Promise<void> {
    this.plan(planned);
    let [best, settled, played] = [Infinity, 0, 0];
    for (let run = 1; run <= MAX_WARM_UP_RUNS; run++) {
      const cost = await this.run(server);
      settled = (await awaitCompiler(server)) || cost < best * 0.9 ? 0 : settled + 1;
      best = Math.min(best, cost);
      played += this.steps;
      if (best < planned * 0.7) {
        planned = best;
        this.plan(planned);
      }
      if (settled >= 2 && (played >= WARM_STEPS || played * best >= WARM_MICROSECONDS)) return;
    }
  }

  /** Plays the steps on fresh data. Gives the server's CPU µs for each. */
  async run(server: Server): Promise<number> {
    const readSizes = () => Promise.all(this.sizes.map(async (ask) => Number(await server.client.send(ask))));
    await converse(server, [this.setUp]);
    const sizesBefore = await readSizes();
    const before = await cpuMicroseconds(server);
    await converse(server, this.roundTrips);
    const spent = (await cpuMicroseconds(server)) - before;
    const name = `"${this.step}" (${this.size.name})`;
    const error = /errorstat_\S+/.exec(String(await server.client.call('INFO', 'errorstats')));
    if (error !== null) throw new Error(`${name} met errors: ${error[0]}`);
    for (const [i, size] of (await readSizes()).entries()) {
      if (size < sizesBefore[i] || size > sizesBefore[i] + MAX_GROWTH)
        throw new Error(`${name} is not steady: ${this.sizes[i][1]} went from ${sizesBefore[i]} to ${size}`);
    }
    return spent / this.steps;
  }
}

/** Waits until the server uses no CPU unasked, and says whether it did. */
async function awaitCompiler(server: Server): Promise<boolean> {
  for (let waits = 0; waits < 1000; waits++) {
    const before = await cpuMicroseconds(server);
    await sleep(3);
    if ((await cpuMicroseconds(server)) - before < 1000) return waits > 0;
  }
  throw new Error('The server does not come to rest');
}

/** Runs are short, so this asks for no more of INFO than it needs. */
async function cpuMicroseconds({ client }: Server): Promise<number> {
  const fields = String(await client.call('INFO', 'cpu')).matchAll(/^used_cpu_(?:sys|user):(.*)/gm);
  return [...fields].reduce((sum, [, seconds]) => sum + Number(seconds) * 1e6, 0);
}

function roundTrip(commands: (string | number)[][]): Buffer {
  let text = '';
  for (const words of [...commands, ['ECHO', '~end']]) {
    text += `*${words.length}\r\n`;
    for (const word of words) text += `$${String(word).length}\r\n${word}\r\n`;
  }
  return Buffer.from(text, 'latin1');
}

/** On one connection, so that nothing comes between a command and its refill. Gives the last `kept` bytes of the replies. */
async function converse({ port }: Server, roundTrips: Buffer[], kept = LAST_REPLY.length): Promise<string> {
  const socket = connect({ port, host: '127.0.0.1', noDelay: true });
  let [next, tail] = [0, ''];
  const send = () => (next < roundTrips.length ? socket.write(roundTrips[next++]) : socket.end());
  socket.on('connect', send).on('data', (chunk) => {
    tail = (tail + chunk.subarray(-kept).toString('latin1')).slice(-kept);
    if (tail.endsWith(LAST_REPLY)) send();
  });
  await once(socket, 'close');
  return tail;
}
