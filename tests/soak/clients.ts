import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Random, Slice } from '@russet/bytes/internals';
import { encodeCommand, type Frame } from '@russet/resp';
import { openSocket } from '@russet/resp/client';
import { type RawCommand, RawConnection } from '../support';
import { type Model, modelsFor } from './model';

export const LARGE_VALUE = 'L'.repeat(256 * 1024);
const MEAN_PAUSE_MS = 1000;

export interface Run {
  port: number;
  isOver: boolean;
}

function stringsOf(frame: Frame): string[] {
  if ('items' in frame) return frame.items.flatMap(stringsOf);
  if (!('bytes' in frame)) return [];
  const text = new Slice(frame.bytes).latin1();
  assert.notEqual(frame.type, 'error', text);
  return [text];
}

async function pipeline(connection: RawConnection, commands: RawCommand[]): Promise<string[][]> {
  connection.send(commands);
  const replies: string[][] = [];
  while (replies.length < commands.length) replies.push(stringsOf((await connection.next()).frame));
  return replies;
}

/** The only writer of its keys. Those of the models have no deadline, so none may be evicted. */
export class Worker {
  private readonly models: Model[];
  private readonly random: Random;
  private cached = 0;

  constructor(private readonly id: number) {
    this.models = modelsFor(id);
    this.random = new Random(id);
  }

  async work(run: Run): Promise<void> {
    const { random } = this;
    await sleep(random.below(2 * MEAN_PAUSE_MS));
    while (!run.isOver) {
      const connection = await RawConnection.open(run.port);
      for (let steps = random.below(100); steps > 0 && !run.isOver; steps--) {
        await this.step(connection);
        await sleep(random.below(2 * MEAN_PAUSE_MS));
      }
      // It leaves in the middle of a transaction or a wait, and neither may then have any effect.
      const inTransaction = [['MULTI'], ['DEL', `hash:${this.id}`]];
      connection.send(random.below(2) ? inTransaction : [['BLPOP', `none:${this.id}`, 0], inTransaction[1]]);
      connection.close();
    }
  }

  async verify(connection: RawConnection, models = this.models): Promise<void> {
    const replies = await pipeline(
      connection,
      models.map(({ read }) => read),
    );
    for (const [i, { read, matches }] of models.entries())
      assert(matches(replies[i]), `${read} gave ${replies[i]}`);
  }

  private async step(connection: RawConnection): Promise<void> {
    const { random, models } = this;
    const model = models[random.below(models.length)];
    const changes = [model.change(random), model.change(random)];
    const cacheKey = (index: number) => `cache:${this.id}:${index}`;
    const cacheValue = (index: number) => cacheKey(index).repeat(1 + ((index * 37) % 150));
    const earlier = Math.max(0, this.cached - random.below(30));
    const [, cached] = await pipeline(connection, [
      ['SET', cacheKey(this.cached), cacheValue(this.cached++), 'PX', 1 + random.below(60_000)],
      ['GET', cacheKey(earlier)],
      ['PUBLISH', 'news', 'n'.repeat(200)],
      ...(random.below(4) === 0 ? [['MULTI'], ...changes, ['EXEC']] : changes),
    ]);
    assert(cached.length === 0 || cached[0] === cacheValue(earlier), `${cacheKey(earlier)} is damaged`);
    await this.verify(connection, [model]);
  }
}

/** Asks for 16 MB at once and reads it over seconds: all of it must arrive. Then it resets in mid-request. */
export async function readSlowly(run: Run): Promise<void> {
  const requests = 64;
  const request = encodeCommand(['GET', 'large']);
  while (!run.isOver) {
    const socket = await openSocket({ port: run.port });
    socket.write(Buffer.concat(Array(requests).fill(request)));
    let left = requests * `$${LARGE_VALUE.length}\r\n${LARGE_VALUE}\r\n`.length;
    for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
      left -= chunk.length;
      if (left <= 0) break;
      await sleep(run.isOver ? 0 : chunk.length / 1000);
    }
    assert.equal(left, 0, 'bytes owed to a slow reader');
    socket.write('*3\r\n$3\r\nSET\r\n$5\r\nlarge\r\n$100000\r\npart', () => socket.resetAndDestroy());
  }
}

/** Subscribes and never reads, so the server must cut it off. */
export async function neverRead(run: Run): Promise<void> {
  while (!run.isOver) {
    const socket = await openSocket({ port: run.port });
    socket.on('error', () => socket.destroy()).pause();
    socket.write('SUBSCRIBE news\r\n');
    while (!run.isOver && !socket.destroyed) {
      socket.write('PING\r\n');
      await sleep(1000);
    }
    socket.destroy();
  }
}
