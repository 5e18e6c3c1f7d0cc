import {
  MAX_DOUBLE_TEXT_LENGTH,
  wordAddressable,
  writeDouble,
  writeSeventeenDigits,
} from '@russet/bytes/internals';
import type { ReadonlySortedSet } from '@russet/containers/internals';
import { RankSpan, SORTED_SET } from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { drawCountArgument, replyDraws } from '../shared/drawing';
import { replyEmptyScan, replyScan } from '../shared/scan-elements';
import { cursorArgument, matches, scanOptions } from '../shared/scanning';
import { layoutFor, replySpan } from './results';

/** In use only between two calls that run nobody's code. */
const scoreText = wordAddressable(MAX_DOUBLE_TEXT_LENGTH);

/** Asked for all the members or more, Redis lists them from the highest down. */
function replySample(
  reply: ReplyWriter,
  { ranking, cursor }: ReadonlySortedSet,
  count: number,
  withScores: boolean,
): void {
  if (count >= ranking.size) {
    replySpan(reply, ranking, new RankSpan().byRank(ranking, 0, -1, true), layoutFor(reply, withScores));
    return;
  }
  replyDraws(reply, cursor, count, withScores, () => {
    reply.bulk(cursor.member);
    if (withScores) reply.double(cursor.score);
  });
}

export const samplingCommands: CommandSpec[] = [
  {
    name: 'zrandmember',
    since: '6.2.0',
    arity: -2,
    flags: 'readonly',
    tips: 'nondeterministic_output',
    keys: [keyAt(1, 'RO access')],
    syntax: 'key [count [WITHSCORES]]',
    reply: 'more: text[]; text?',
    summary: 'Picks members at random; with a negative count they may repeat.',
    run({ db, reply }, args) {
      const count = args.length === 2 ? undefined : drawCountArgument(args, 'withscores');
      const set = db.read(args[1])?.as(SORTED_SET);
      if (count === undefined) reply.bulkOrNull(set?.cursor.random().member);
      else if (set === undefined) reply.array(0);
      else replySample(reply, set, count, args.length === 4);
    },
  },
  {
    name: 'zscan',
    since: '2.8.0',
    arity: -3,
    flags: 'readonly',
    tips: 'nondeterministic_output',
    keys: [keyAt(1, 'RO access')],
    syntax: 'key cursor [MATCH pattern] [COUNT count]',
    reply: '[text, text[]]',
    summary: 'Takes one step of a walk over the members and their scores.',
    run({ db, reply }, args) {
      const from = cursorArgument(args[2]);
      const set = db.read(args[1])?.as(SORTED_SET);
      if (set === undefined) return replyEmptyScan(reply);
      const { cursor, encoding } = set;
      const options = scanOptions(args, 3, 'members');
      replyScan(reply, cursor, from, options, () => {
        if (!matches(options.pattern, cursor.member)) return 0;
        reply.bulk(cursor.member);
        // Redis gives a listpack's own text, and 17 digits for a skiplist.
        reply.bulkBytes(
          scoreText,
          0,
          (encoding === 'listpack' ? writeDouble : writeSeventeenDigits)(scoreText, 0, cursor.score),
        );
        return 2;
      });
    },
  },
];
