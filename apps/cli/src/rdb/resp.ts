import { formatDouble, type Slice } from '@russet/bytes';
import { NO_DEADLINE } from '@russet/containers';
import {
  dump,
  type KeyRecord,
  OLDEST_WRITTEN_VERSION,
  RDB_VERSION,
  type RdbRecord,
  StoredCursor,
  type StoredValue,
  VALKEY_VERSION,
} from '@russet/rdb';
import { type CommandArgument, encodeCommand } from '@russet/resp';
import { OutputBatch, warn } from '../common/output';
import { asBuffer, harmless } from '../common/text';
import { auxName, leftOutNote } from './module-values';
import type { Source } from './source';

type Command = CommandArgument[];

const ELEMENTS_PER_COMMAND = 500;
/** The newest version that Valkey and Redis share. */
const VALKEY_PAYLOAD_VERSION = 11;

/** Commands that rebuild the keys, for `--pipe`. */
export async function resp(source: Source): Promise<void> {
  const output = new OutputBatch();
  /** Returns a promise only when there is something to wait for. */
  const write = (commands: Iterator<Command>): Promise<void> | undefined => {
    for (let next = commands.next(); !next.done; next = commands.next()) {
      const bytes = encodeCommand(next.value);
      const writing = output.add(process.stdout.isTTY ? harmless(asBuffer(bytes).toString()) : bytes);
      if (writing) return writing.then(() => write(commands));
    }
    return undefined;
  };
  let version = RDB_VERSION;
  let db = 0;
  const leftOut = new Set<string>();
  function* commandsOf(record: RdbRecord): Generator<Command> {
    if (record.kind === 'header') version = payloadVersion(record.version);
    if (record.kind === 'function' && !source.isFiltered)
      yield ['FUNCTION', 'LOAD', 'REPLACE', record.source];
    if (record.kind === 'module-aux' && !source.isFiltered) leftOut.add(auxName(record));
    if (record.kind !== 'key' || record.value.isEmpty) return;
    if (record.db !== db) yield ['SELECT', record.db];
    db = record.db;
    yield* commandsFor(record, version);
    if (record.expiresAt !== undefined) yield ['PEXPIREAT', record.key, record.expiresAt];
  }
  try {
    await source.read('Reading', (record) => write(commandsOf(record)));
  } finally {
    await output.flush();
  }
  if (leftOut.size > 0) warn(leftOutNote(leftOut));
}

/** A server that could load the file accepts this version. */
function payloadVersion(fileVersion: number): number {
  if (fileVersion === VALKEY_VERSION) return VALKEY_PAYLOAD_VERSION;
  return Math.min(Math.max(fileVersion, OLDEST_WRITTEN_VERSION), RDB_VERSION);
}

function commandsFor({ key, value }: KeyRecord, version: number): Iterable<Command> {
  switch (value.typeName) {
    case 'string':
      return [['SET', key, value.part(0)]];
    case 'list':
      return refill('RPUSH', key, value, ({ member }) => [member.toBytes()]);
    case 'set':
      return refill('SADD', key, value, ({ member }) => [member.toBytes()]);
    case 'zset':
      return refill('ZADD', key, value, ({ member, score }) => [formatDouble(score), member.toBytes()]);
    case 'hash':
      return hashCommands(key, value);
    // No other command rebuilds these exactly.
    case 'stream':
    case 'array':
    case 'module':
      return [['RESTORE', key, 0, dump(value, { version }), 'REPLACE']];
  }
}

function* hashCommands(key: Slice, hash: StoredValue): Generator<Command> {
  yield* refill('HSET', key, hash, ({ member, value }) => [member.toBytes(), value.toBytes()]);
  if (!hash.hasDeadlines) return;
  for (const at = new StoredCursor().open(hash); at.next(); ) {
    if (at.deadline !== NO_DEADLINE) yield ['HPEXPIREAT', key, at.deadline, 'FIELDS', 1, at.member];
  }
}

function* refill(
  name: string,
  key: Slice,
  value: StoredValue,
  spell: (element: StoredCursor) => CommandArgument[],
): Generator<Command> {
  yield ['DEL', key];
  const at = new StoredCursor().open(value);
  for (let left = value.length; left > 0; left -= ELEMENTS_PER_COMMAND) {
    const command: Command = [name, key];
    for (let count = 0; count < ELEMENTS_PER_COMMAND && at.next(); count++) command.push(...spell(at));
    yield command;
  }
}
