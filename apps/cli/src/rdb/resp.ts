import { formatDouble, type Slice } from '@russet/bytes';
import {
  dump,
  type KeyRecord,
  OLDEST_WRITTEN_VERSION,
  RDB_VERSION,
  toData,
  VALKEY_VERSION,
} from '@russet/rdb';
import { type CommandArgument, encodeCommand } from '@russet/resp';
import { OutputBatch } from '../common/output';
import { harmless } from '../common/text';
import type { Source } from './source';

type Command = CommandArgument[];

const ELEMENTS_PER_COMMAND = 500;
/** The newest version that Valkey and Redis share. */
const VALKEY_PAYLOAD_VERSION = 11;

/** Commands that rebuild the keys, for `--pipe`. */
export async function resp(source: Source): Promise<void> {
  const output = new OutputBatch();
  const write = (commands: Command[]) => {
    const bytes = Buffer.concat(commands.map(encodeCommand));
    return output.add(process.stdout.isTTY ? harmless(bytes.toString()) : bytes);
  };
  let version = RDB_VERSION;
  let db = 0;
  try {
    await source.read('Reading', (record) => {
      if (record.kind === 'header') version = payloadVersion(record.version);
      if (record.kind === 'function' && !source.isFiltered)
        return write([['FUNCTION', 'LOAD', 'REPLACE', record.source]]);
      if (record.kind !== 'key' || record.value.isEmpty) return;
      const select = record.db === db ? [] : [['SELECT', record.db]];
      const expire = record.expiresAt === undefined ? [] : [['PEXPIREAT', record.key, record.expiresAt]];
      db = record.db;
      return write([...select, ...commandsFor(record, version), ...expire]);
    });
  } finally {
    await output.flush();
  }
}

/** A server that could load the file accepts this version. */
function payloadVersion(fileVersion: number): number {
  if (fileVersion === VALKEY_VERSION) return VALKEY_PAYLOAD_VERSION;
  return Math.min(Math.max(fileVersion, OLDEST_WRITTEN_VERSION), RDB_VERSION);
}

function commandsFor({ key, value }: KeyRecord, version: number): Command[] {
  // No other command rebuilds these exactly.
  const data = value.isOpaque || value.stream ? undefined : toData(value);
  switch (data?.type) {
    case 'string':
      return [['SET', key, data.value]];
    case 'list':
      return refill('RPUSH', key, data.value, (element) => [element]);
    case 'set':
      return refill('SADD', key, data.value, (member) => [member]);
    case 'zset':
      return refill('ZADD', key, data.value, ([member, score]) => [formatDouble(score), member]);
    case 'hash':
      return [
        ...refill('HSET', key, data.value, ([field, text]) => [field, text]),
        ...data.value.flatMap(([field, , deadline]) =>
          deadline === undefined ? [] : [['HPEXPIREAT', key, deadline, 'FIELDS', 1, field]],
        ),
      ];
    default:
      return [['RESTORE', key, 0, dump(value, { version }), 'REPLACE']];
  }
}

function refill<Element>(
  name: string,
  key: Slice,
  elements: Element[],
  spell: (element: Element) => CommandArgument[],
): Command[] {
  const commands: Command[] = [['DEL', key]];
  for (let at = 0; at < elements.length; at += ELEMENTS_PER_COMMAND) {
    commands.push([name, key, ...elements.slice(at, at + ELEMENTS_PER_COMMAND).flatMap(spell)]);
  }
  return commands;
}
