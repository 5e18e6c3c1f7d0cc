import { randomBytes } from 'node:crypto';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame } from '@russet/resp';
import { print, reportFailure } from '../common/output';
import { asBuffer } from '../common/text';
import type { ShellFlags } from './flags';
import { formatReply, itemsOf, textOf } from './format';
import type { Link } from './link';
import type { Session } from './session';
import { withoutByteOrderMark } from './typed-line';

/** The keys of each reply to SCAN. */
export async function* scanPages(
  link: Link,
  pattern: string | undefined,
  count: number,
): AsyncGenerator<Frame[]> {
  const options = [...(pattern === undefined ? [] : ['MATCH', pattern]), 'COUNT', count];
  let cursor = '0';
  do {
    const [next, keys] = itemsOf(await link.call('SCAN', cursor, ...options));
    if (!keys) throw new Error('SCAN failed: the reply is not a cursor and a list of keys');
    yield itemsOf(keys);
    cursor = textOf(next);
  } while (cursor !== '0');
}

/** `--scan`: one key a line. */
export async function scanKeys(
  session: Session,
  { pattern, count = 1000, interval }: ShellFlags,
): Promise<void> {
  let pages = 0;
  for await (const keys of scanPages(await session.connect(), pattern, count)) {
    if (pages++ > 0 && interval > 0) await sleep(interval);
    await print(Buffer.concat(keys.map((key) => formatReply(key, session.options.style))));
  }
}

async function* standardInput(): AsyncGenerator<Buffer> {
  let count = 0;
  for await (const chunk of process.stdin) yield count++ === 0 ? withoutByteOrderMark(chunk) : chunk;
}

/** `--pipe`: streams standard input to the server while counting replies. An ECHO of random bytes marks the end. */
export async function pipeCommands(session: Session, { pipeTimeout }: ShellFlags): Promise<void> {
  const link = await session.connect();
  const marker = randomBytes(10).toString('hex');
  let watchdog: NodeJS.Timeout | undefined;
  const sendAll = async () => {
    await pipeline(standardInput(), link.stream, { end: false });
    link.stream.write('\r\n');
    link.send(['ECHO', marker]);
    await print('All data transferred. Waiting for the last reply...\n');
    const giveUp = () =>
      link.close(new Error(`No replies for ${pipeTimeout / 1000} seconds; is the input cut short?`));
    if (pipeTimeout > 0) watchdog = setTimeout(giveUp, pipeTimeout).unref();
  };
  sendAll().catch((error) => link.close(error));

  let replies = 0;
  let errors = 0;
  try {
    for (;;) {
      const reply = await link.next();
      if (reply.type === 'bulk' && textOf(reply) === marker) break;
      watchdog?.refresh();
      replies++;
      if (reply.type !== 'error') continue;
      errors++;
      reportFailure(asBuffer(reply.bytes).toString());
    }
  } finally {
    process.stdin.destroy();
  }
  await print(`Last reply received from server.\nerrors: ${errors}, replies: ${replies}\n`);
}
