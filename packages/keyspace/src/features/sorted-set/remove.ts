import { SORTED_SET } from '@russet/containers/internals';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import type { Version } from '../../version';
import { By, RangeQuery } from './range-query';
import { reportRemoval } from './results';

function removeRangeCommand(name: string, since: Version, by: By, summary: string): CommandSpec {
  return {
    name,
    since,
    arity: 4,
    flags: 'write',
    keys: [keyAt(1, 'RW delete')],
    syntax: by === By.Rank ? 'key start stop' : 'key min max',
    reply: 'int',
    summary,
    run(client, args) {
      const query = client.core.reuse(RangeQuery).readPlain(args, by);
      const set = client.db.write(args[1])?.as(SORTED_SET);
      if (set === undefined) return client.reply.integer(0);
      const { from, count } = query.resolve(set.ranking);
      if (count > 0) set.ranking.removeRanks(from, count);
      // Among mixed scores, what a range of members covers depends on the skiplist's random heights.
      if (count > 0 && by === By.Lex && client.core.feed.isActive)
        client.propagate('ZREMRANGEBYRANK', args[1], from, from + count - 1);
      client.reply.integer(count);
      reportRemoval(client, args[1], set, name, count);
    },
  };
}

export const removeCommands: CommandSpec[] = [
  {
    name: 'zrem',
    since: '1.2.0',
    arity: -3,
    flags: 'write fast',
    keys: [keyAt(1, 'RW delete')],
    syntax: 'key member [member ...]',
    reply: 'int',
    summary: 'Removes members from a sorted set.',
    run(client, args) {
      const set = client.db.write(args[1])?.as(SORTED_SET);
      if (set === undefined) return client.reply.integer(0);
      let count = 0;
      for (let i = 2; i < args.length; i++) if (set.delete(args[i])) count++;
      client.reply.integer(count);
      reportRemoval(client, args[1], set, 'zrem', count);
    },
  },
  removeRangeCommand('zremrangebyrank', '2.0.0', By.Rank, 'Removes a range of ranks.'),
  removeRangeCommand('zremrangebyscore', '1.2.0', By.Score, 'Removes the members in a range of scores.'),
  removeRangeCommand('zremrangebylex', '2.8.9', By.Lex, 'Removes a range of members of equal score.'),
];
