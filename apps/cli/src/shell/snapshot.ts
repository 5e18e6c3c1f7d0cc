/*
 * `--rdb` and `--functions-rdb`. The answer to SYNC is line feeds while the server prepares, and then one of
 *
 *     $length CRLF bytes
 *     $EOF:mark CRLF bytes mark        where the mark is 40 random bytes
 */
import { print, reasonOf, warn } from '../common/output';
import { writeWhole } from '../common/whole-file';
import type { ShellFlags } from './flags';
import type { Link } from './link';
import type { Session } from './session';

const MAX_HEADER_BYTES = 4096;
const FILE_MODE = 0o644;

export async function saveSnapshot(session: Session, { rdb, functionsRdb }: ShellFlags): Promise<void> {
  const path = (rdb ?? functionsRdb) as string;
  if (path === '') throw new Error('The name of the RDB file is empty');
  if (path === '-' && process.stdout.isTTY)
    throw new Error('An RDB file is not text: redirect standard output, or name a file');
  const link = await session.connect();
  // A server that refuses one of these sends the file all the same. Valkey 9 needs the last to send a field's TTL.
  await link.pipeline([
    ['REPLCONF', 'capa', 'eof'],
    ['REPLCONF', 'rdb-only', 1],
    ['REPLCONF', 'version', '9.0.0'],
  ]);
  if (functionsRdb !== undefined) await link.call('REPLCONF', 'rdb-filter-only', 'functions');
  let size = 0;
  const transfer = async (write: (chunk: Uint8Array) => unknown) => {
    link.send(['SYNC']);
    for await (const chunk of snapshotFrom(link)) {
      size += chunk.length;
      await write(chunk);
    }
  };
  await (path === '-' ? transfer(print) : writeWhole(path, FILE_MODE, transfer));
  warn(`Transfer finished with success after ${size} bytes`);
}

async function* snapshotFrom(link: Link): AsyncGenerator<Uint8Array> {
  const after = async (held: Uint8Array) => {
    const next = await link.nextBytes().catch((cause) => {
      throw new Error(`The transfer was cut short: ${reasonOf(cause)}`, { cause });
    });
    return Buffer.concat([held, next]);
  };
  let held = Buffer.alloc(0);
  while (!held.includes('\r\n') && held.length < MAX_HEADER_BYTES) {
    held = await after(held);
    while (held[0] === 10) held = held.subarray(1);
  }
  const header = held.toString('latin1', 0, held.indexOf('\r\n'));
  const [, length, mark] = /^\$(?:(\d+)|EOF:(.{40}))$/s.exec(header) ?? [];
  if (length === undefined && mark === undefined)
    throw new Error(
      `SYNC failed: ${header.startsWith('-') ? header.slice(1) : 'the reply is not a snapshot'}`,
    );
  held = held.subarray(header.length + 2);
  if (mark === undefined) {
    let left = Number(length);
    for (; held.length < left; held = await after(new Uint8Array())) {
      left -= held.length;
      yield held;
    }
    yield held.subarray(0, left);
    return;
  }
  // What may be the start of the mark is held back.
  while (!held.includes(mark, 0, 'latin1')) {
    const safe = Math.max(0, held.length - mark.length);
    yield held.subarray(0, safe);
    held = await after(held.subarray(safe));
  }
  yield held.subarray(0, held.indexOf(mark, 0, 'latin1'));
}
