import type { Slice } from '@russet/bytes';
import type { ReplyWriter } from '@russet/resp';
import { integerArgument, timeoutArgument } from '../../arguments';
import { type CommandError, failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';

export interface ReadOptions {
  /** The most entries of one stream, and of all. */
  count: number;
  maxCount: number;
  /** No entry but the first is begun once the client's output is this long. */
  outputEnd: number;
  /** The entries of the streams that are done. */
  total: number;
  /** As for `Blocking.block`; undefined without BLOCK. */
  deadline: number | undefined;
  /** The index of the group's name, which the consumer's follows; 0 for XREAD. */
  groupAt: number;
  noAck: boolean;
  /** CLAIM's least idle time. */
  minIdle: number | undefined;
  /** The keys start here, and then come as many IDs. */
  keysAt: number;
  keyCount: number;
}

function onlyInGroups(option: string): CommandError {
  return failure(`The ${option} option is only supported by XREADGROUP. You called XREAD instead.`);
}

function minIdleArgument(text: Slice): number {
  const minIdle = integerArgument(text, failure('min-idle-time is not an integer or out of range'));
  if (minIdle < 0) throw failure('min-idle-time must be a positive integer');
  return minIdle;
}

function budgetArgument(text: Slice, option: string): number {
  const budget = integerArgument(text);
  if (budget <= 0) throw failure(`${option} must be a positive integer`);
  return budget;
}

/** Whether a stream that has given so many entries may give another. */
export function hasRoom(reply: ReplyWriter, options: ReadOptions, served: number): boolean {
  const total = options.total + served;
  return (
    served < options.count && total < options.maxCount && (reply.length < options.outputEnd || total === 0)
  );
}

export function readOptions(client: Client, args: Slice[], inGroup: boolean): ReadOptions {
  const options: ReadOptions = {
    count: Infinity,
    maxCount: Infinity,
    outputEnd: Infinity,
    total: 0,
    deadline: undefined,
    groupAt: 0,
    noAck: false,
    minIdle: undefined,
    keysAt: 0,
    keyCount: 0,
  };
  for (let i = 1; options.keysAt === 0; i++) {
    const left = args.length - i - 1;
    if (left >= 0 && args[i].is('noack')) {
      if (!inGroup) throw onlyInGroups('NOACK');
      options.noAck = true;
    } else if (left < 1) {
      throw SYNTAX_ERROR;
    } else if (args[i].is('streams')) {
      options.keysAt = i + 1;
      options.keyCount = left / 2;
    } else if (args[i].is('count')) {
      options.count = Math.max(0, integerArgument(args[++i])) || Infinity;
    } else if (args[i].is('block')) {
      options.deadline = timeoutArgument(client, args[++i], 'milliseconds');
    } else if (args[i].is('maxcount')) {
      options.maxCount = budgetArgument(args[++i], 'MAXCOUNT');
    } else if (args[i].is('maxsize')) {
      options.outputEnd = client.reply.length + budgetArgument(args[++i], 'MAXSIZE');
    } else if (args[i].is('claim')) {
      if (!inGroup) throw onlyInGroups('CLAIM');
      options.minIdle = minIdleArgument(args[++i]);
    } else {
      if (!args[i].is('group') || left < 2) throw SYNTAX_ERROR;
      if (!inGroup) throw onlyInGroups('GROUP');
      options.groupAt = i + 1;
      i += 2;
    }
  }
  if (!Number.isInteger(options.keyCount)) {
    const [name, ids] = inGroup ? ['xreadgroup', "ID or '>'"] : ['xread', "ID, '+', or '$'"];
    throw failure(`Unbalanced '${name}' list of streams: for each stream key an ${ids} must be specified.`);
  }
  if (inGroup && options.groupAt === 0) throw failure('Missing GROUP option for XREADGROUP');
  if (options.count > options.maxCount && options.count !== Infinity)
    throw failure('MAXCOUNT must be greater than or equal to COUNT');
  return options;
}
