import { LISTPACK_HEADER_SIZE, sizeAt } from '@russet/bytes/internals';
import { Encoding, HASH } from '@russet/containers/internals';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { drawCountArgument, replyDraws } from '../shared/drawing';
import { replyElement } from '../shared/packed-reply';
import { replyEmptyScan, replyScan } from '../shared/scan-elements';
import { cursorArgument, matches, scanOptions } from '../shared/scanning';
import { hasExpiredFields, isExpired } from './access';
import { expireDueFields } from './field-expiry';

function lister(name: string, what: 'fields' | 'values' | 'fields and values'): CommandSpec {
  const withFields = what !== 'values';
  const withValues = what !== 'fields';
  return {
    name,
    since: '2.0.0',
    arity: 2,
    flags: 'readonly',
    tips: 'nondeterministic_output_order',
    keys: [keyAt(1, 'RO access')],
    syntax: 'key',
    reply: 'text[]',
    summary: `Lists the ${what} of a hash.`,
    run({ core, db, reply }, args) {
      const hash = db.read(args[1])?.as(HASH);
      const expired = hash !== undefined && hasExpiredFields(core, hash) ? hash.countDueBefore(core.now) : 0;
      const count = (hash?.size ?? 0) - expired;
      if (withFields && withValues) reply.map(count);
      else reply.array(count);
      if (hash === undefined) return;
      const { encoding, bytes, start } = hash.cell;
      if (encoding === Encoding.HashListpack) {
        for (let at = start + LISTPACK_HEADER_SIZE, left = count; left > 0; left--) {
          at = withFields ? replyElement(reply, bytes, at) : at + sizeAt(bytes, at);
          at = withValues ? replyElement(reply, bytes, at) : at + sizeAt(bytes, at);
        }
        return;
      }
      for (const at = hash.cursor.rewind(); at.next(); ) {
        if (expired > 0 && at.deadline < core.now) continue;
        if (withFields) reply.bulk(at.field);
        if (withValues) reply.bulk(at.value);
      }
    },
  };
}

const randomField: CommandSpec = {
  name: 'hrandfield',
  since: '6.2.0',
  arity: -2,
  flags: 'readonly',
  tips: 'nondeterministic_output',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key [count [WITHVALUES]]',
  reply: 'more: text[]; text?',
  summary: 'Picks fields at random; with a negative count they may repeat.',
  run({ core, db, reply }, args) {
    const count = args.length === 2 ? undefined : drawCountArgument(args, 'withvalues');
    const withValues = args.length === 4;
    let entry = db.read(args[1]);
    while (entry !== undefined && hasExpiredFields(core, entry.as(HASH)) && core.mayExpire) {
      expireDueFields(db, args[1], entry);
      entry = db.find(args[1]);
    }
    const cursor = entry?.as(HASH).cursor;
    if (count === undefined) return reply.bulkOrNull(cursor?.random().field);
    if (cursor === undefined) return reply.array(0);
    replyDraws(reply, cursor, count, withValues, () => {
      reply.bulk(cursor.field);
      if (withValues) reply.bulk(cursor.value);
    });
  },
};

const scan: CommandSpec = {
  name: 'hscan',
  since: '2.8.0',
  arity: -3,
  flags: 'readonly',
  tips: 'nondeterministic_output',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key cursor [MATCH pattern] [COUNT count] [NOVALUES]',
  additions: [{ since: '7.4.0', options: 'NOVALUES' }],
  reply: '[text, text[]]',
  summary: "Takes one step of a walk over a hash's fields and values.",
  run({ core, db, reply }, args) {
    const from = cursorArgument(args[2]);
    const cursor = db.read(args[1])?.as(HASH).cursor;
    if (cursor === undefined) return replyEmptyScan(reply);
    const options = scanOptions(args, 3, 'hash');
    replyScan(reply, cursor, from, options, () => {
      if (isExpired(core, cursor.deadline) || !matches(options.pattern, cursor.field)) return 0;
      reply.bulk(cursor.field);
      if (options.noValues) return 1;
      reply.bulk(cursor.value);
      return 2;
    });
  },
};

export const walkingCommands = [
  lister('hgetall', 'fields and values'),
  lister('hkeys', 'fields'),
  lister('hvals', 'values'),
  randomField,
  scan,
];
