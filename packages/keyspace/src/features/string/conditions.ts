import { type Slice, xxh3 } from '@russet/bytes';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import type { ReadonlyEntry } from '../../data/entry';
import { failure, wrongArity } from '../../errors';
import { deleteInstead } from './deletion';
import { COMPARISON_SYNTAX, Option, optionNamed } from './options';

const DIGEST_LENGTH = 16;

function digestOf(value: Slice): string {
  return xxh3(value).toString(16).padStart(DIGEST_LENGTH, '0');
}

function hasDigest(value: Slice, digest: Slice): boolean {
  if (digest.length !== DIGEST_LENGTH)
    throw failure(`must be exactly ${DIGEST_LENGTH} hexadecimal characters`);
  return digest.is(digestOf(value));
}

/** Whether a key meets the `Comparison` option among `options`. A missing key differs from everything. */
export function meetsComparison(
  entry: ReadonlyEntry | undefined,
  options: number,
  comparand: Slice,
): boolean {
  const value = entry?.string();
  const byDigest = options & (Option.IfDigestEq | Option.IfDigestNe);
  const isEqual = value !== undefined && (byDigest ? hasDigest(value, comparand) : value.equals(comparand));
  return options & (Option.IfEq | Option.IfDigestEq) ? isEqual : !isEqual;
}

const digest: CommandSpec = {
  name: 'digest',
  since: '8.4.0',
  arity: 2,
  flags: 'readonly fast',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key',
  reply: 'text?',
  summary: "Gives a string's XXH3 hash, for use with IFDEQ and IFDNE.",
  run({ db, reply }, args) {
    const value = db.read(args[1])?.string();
    if (value === undefined) reply.null();
    else reply.text(digestOf(value));
  },
};

const delex: CommandSpec = {
  name: 'delex',
  since: '8.4.0',
  arity: -2,
  flags: 'write fast',
  keys: [keyAt(1, 'RW delete variable_flags')],
  syntax: `key [${COMPARISON_SYNTAX}]`,
  reply: 'int',
  summary: 'Deletes a key, if its string passes a comparison.',
  findKeys(args) {
    const compares = args.slice(2).some((word) => optionNamed(word) & Option.Comparison);
    return [{ index: 1, flags: compares ? 'RW delete' : 'RM delete' }];
  },
  run(client, args) {
    const { db, reply } = client;
    if (args.length !== 2 && args.length !== 4) throw wrongArity('delex');
    const entry = args.length === 2 ? db.write(args[1]) : db.read(args[1]);
    if (entry === undefined) return reply.integer(0);
    if (args.length === 4) {
      if (entry.type !== 'string') throw failure('Key should be of string type if conditions are specified');
      const comparison = optionNamed(args[2]) & Option.Comparison;
      if (comparison === 0) throw failure('Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE');
      if (!meetsComparison(entry, comparison, args[3])) return reply.integer(0);
    }
    deleteInstead(client, args[1], entry);
    reply.integer(1);
  },
};

export const conditionCommands = [digest, delex];
