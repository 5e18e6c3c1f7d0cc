import type { Slice } from '@russet/bytes';
import {
  Aggregate,
  combine,
  countInAll,
  type Operand,
  type ScoredList,
  SET,
  SORTED_SET,
  SortedSet,
} from '@russet/containers/internals';
import { countArgument, doubleArgument, integerArgument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt, keysCountedAt } from '../../catalog/key-specs';
import { failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import { ensureRoomForKeys } from '../../runtime/many-keys';
import { layoutFor, replyResult, storeResult, withResult } from './results';

type Operation = Parameters<typeof combine>[1];

const KEYS = 'numkeys key [key ...]';
const WEIGHING = ' [WEIGHTS weight [weight ...]] [AGGREGATE <SUM | MIN | MAX | COUNT>]';
const BAD_WEIGHT = failure('weight value is not a float');
const BAD_LIMIT = failure("LIMIT can't be negative");

/** Opens the keys that the argument at `at` counts. */
function readOperands({ db, core, command }: Client, args: Slice[], at: number): Operand[] {
  const count = integerArgument(args[at]);
  if (count < 1) throw failure(`at least 1 input key is needed for '${command?.fullName}' command`);
  if (at + count >= args.length) throw SYNTAX_ERROR;
  ensureRoomForKeys(core, count);
  return args.slice(at + 1, at + 1 + count).map((key) => {
    const entry = db.read(key);
    const set = entry?.type === 'set' ? entry.as(SET) : entry?.as(SORTED_SET);
    return { set: set ?? new SortedSet(core.context), weight: 1 };
  });
}

function aggregateArgument(text: Slice): Aggregate {
  if (text.is('sum')) return Aggregate.Sum;
  if (text.is('min')) return Aggregate.Min;
  if (text.is('max')) return Aggregate.Max;
  if (text.is('count')) return Aggregate.Count;
  throw SYNTAX_ERROR;
}

/** Fills `result`, and says whether its scores are wanted. */
function compute(
  client: Client,
  args: Slice[],
  operation: Operation,
  stores: boolean,
  result: ScoredList,
): boolean {
  const at = stores ? 2 : 1;
  const operands = readOperands(client, args, at);
  const weighs = operation !== 'difference';
  let aggregate = Aggregate.Sum;
  let withScores = false;
  for (let i = at + 1 + operands.length; i < args.length; i++) {
    if (weighs && args[i].is('weights') && i + operands.length < args.length) {
      for (const operand of operands) operand.weight = doubleArgument(args[++i], BAD_WEIGHT);
    } else if (weighs && args[i].is('aggregate') && i + 1 < args.length) {
      aggregate = aggregateArgument(args[++i]);
    } else if (!stores && args[i].is('withscores')) {
      withScores = true;
    } else {
      throw SYNTAX_ERROR;
    }
  }
  combine(result, operation, operands, aggregate);
  return withScores;
}

/** The command that lists a result, and the one that stores it. */
function commandsFor(name: string, operation: Operation, outcome: string): CommandSpec[] {
  const operands = operation === 'difference' ? KEYS : KEYS + WEIGHING;
  const additions: CommandSpec['additions'] =
    operation === 'difference' ? [] : [{ since: '8.8.0', options: 'COUNT' }];
  const list: CommandSpec = {
    name,
    since: '6.2.0',
    arity: -3,
    flags: 'readonly',
    keys: [keysCountedAt(1, 'RO access')],
    syntax: `${operands} [WITHSCORES]`,
    additions,
    reply: 'text[]',
    summary: `Lists ${outcome}.`,
    run(client, args) {
      const { reply } = client;
      withResult(client, (result) => {
        const withScores = compute(client, args, operation, false, result);
        replyResult(reply, result, layoutFor(reply, withScores));
      });
    },
  };
  const store: CommandSpec = {
    name: `${name}store`,
    since: operation === 'difference' ? '6.2.0' : '2.0.0',
    arity: -4,
    flags: 'write denyoom',
    keys: [keyAt(1, 'OW update'), keysCountedAt(2, 'RO access')],
    syntax: `destination ${operands}`,
    additions,
    reply: 'int',
    summary: `Stores ${outcome}.`,
    run(client, args) {
      withResult(client, (result) => {
        compute(client, args, operation, true, result);
        storeResult(client, args[1], result, store.name);
      });
    },
  };
  return [list, store];
}

export const algebraCommands: CommandSpec[] = [
  ...commandsFor('zunion', 'union', 'the members that are in any of some sorted sets'),
  ...commandsFor('zinter', 'intersection', 'the members that are in all of some sorted sets'),
  ...commandsFor('zdiff', 'difference', 'the members of the first sorted set that are in none of the others'),
  {
    name: 'zintercard',
    since: '7.0.0',
    arity: -3,
    flags: 'readonly',
    keys: [keysCountedAt(1, 'RO access')],
    syntax: `${KEYS} [LIMIT limit]`,
    reply: 'int',
    summary: 'Counts the members that are in all of some sorted sets.',
    run(client, args) {
      const operands = readOperands(client, args, 1);
      let limit = 0;
      for (let i = 2 + operands.length; i < args.length; i += 2) {
        if (!args[i].is('limit') || i + 1 === args.length) throw SYNTAX_ERROR;
        limit = countArgument(args[i + 1], BAD_LIMIT);
      }
      client.reply.integer(countInAll(operands, limit || Number.POSITIVE_INFINITY));
    },
  },
];
