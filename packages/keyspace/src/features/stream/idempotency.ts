import { Slice, writeInteger, xxh128 } from '@russet/bytes/internals';
import { type Stream, StreamId, wrappingAdd } from '@russet/containers/internals';
import { integerArgument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { failure, SYNTAX_ERROR } from '../../errors';
import { changedQuietly, existing, writeStream } from './access';
import { idArgument } from './ids';

/**
 * The key that IDMPAUTO gives to the fields and values from `args[from]` on, in any order. It is Redis's,
 * because keys are saved in RDB files: each pair is hashed, and the sum and the XOR of the hashes are mixed.
 */
export function contentKey(args: Slice[], from: number): Slice {
  const sums = [0n, 0n];
  const xors = [0n, 0n];
  for (let i = from; i < args.length; i += 2) {
    const [field, value] = [args[i], args[i + 1]];
    const pair = new Uint8Array(field.length + 8 + value.length);
    writeInteger(pair, field.copyTo(pair, 0), 8, field.length);
    value.copyTo(pair, field.length + 8);
    xxh128(new Slice(pair)).forEach((half, j) => {
      sums[j] += half;
      xors[j] ^= half;
    });
  }
  const key = new DataView(new ArrayBuffer(16));
  for (const j of [0, 1])
    key.setBigUint64(j * 8, sums[j] ^ ((xors[1 - j] << 1n) | (xors[1 - j] >> 63n)), true);
  return new Slice(new Uint8Array(key.buffer));
}

export function rememberKey({ idempotency }: Stream, producer: Slice, key: Slice, id: StreamId): void {
  idempotency.remember(producer, key, id);
  idempotency.added = wrappingAdd(idempotency.added, 1);
}

export const xidmprecord: CommandSpec = {
  name: 'xidmprecord',
  since: '8.6.2',
  arity: 5,
  flags: 'write denyoom fast',
  keys: [keyAt(1, 'RW update')],
  syntax: 'key pid iid stream-id',
  reply: 'ok',
  summary: 'Ties an idempotency key to an existing entry, as a rewritten AOF does.',
  run({ core, db, reply }, [, key, producer, idempotencyKey, idText]) {
    const id = idArgument(idText, new StreamId());
    if (producer.length === 0) throw failure('producer ID must be non-empty');
    if (idempotencyKey.length === 0) throw failure('idempotent ID must be non-empty');
    const stream = existing(writeStream(db, key));
    if (!stream.entries.has(id)) throw failure('No such message in stream');
    const known = stream.idempotency.find(producer, idempotencyKey, core.now);
    if (known === undefined) {
      rememberKey(stream, producer, idempotencyKey, id);
      changedQuietly(db, key);
    } else if (known.compare(id) !== 0) {
      throw failure('IID already exists for this producer with a different stream ID');
    }
    reply.ok();
  },
};

const LIMITS = [
  { option: 'IDMP-DURATION', field: 'durationSeconds', max: 86_400, unit: 'seconds' },
  { option: 'IDMP-MAXSIZE', field: 'maxSize', max: 10_000, unit: 'entries' },
] as const;

export const xcfgset: CommandSpec = {
  name: 'xcfgset',
  since: '8.6.0',
  arity: -2,
  flags: 'write fast',
  keys: [keyAt(1, 'RW update')],
  syntax: 'key [IDMP-DURATION idmp-duration] [IDMP-MAXSIZE idmp-maxsize]',
  reply: 'ok',
  summary: 'Sets how long, and how many, idempotency keys a stream keeps. A change forgets them all.',
  run({ db, reply }, args) {
    const { idempotency } = existing(writeStream(db, args[1]));
    const wanted = new Map<(typeof LIMITS)[number]['field'], number>();
    for (let i = 2; i < args.length; i += 2) {
      const limit = LIMITS.find(({ option }) => args[i].is(option.toLowerCase()));
      if (limit === undefined || i + 1 === args.length) throw SYNTAX_ERROR;
      const { option, field, max, unit } = limit;
      if (wanted.has(field)) throw failure(`${option} specified multiple times`);
      const value = integerArgument(args[i + 1]);
      if (value < 1 || value > max) throw failure(`${option} must be between 1 and ${max} ${unit}`);
      wanted.set(field, value);
    }
    if (wanted.size === 0) throw failure('At least one parameter must be specified');
    for (const [field, value] of wanted) {
      if (idempotency[field] === value) continue;
      idempotency[field] = value;
      idempotency.clear();
      changedQuietly(db, args[1]);
    }
    reply.ok();
  },
};
