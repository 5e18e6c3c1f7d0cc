import { parseInt64, type Slice } from '@russet/bytes/internals';
import type { Call, ExtensionCommand } from '@russet/keyspace';
import { isWithin } from '../../memory/limits';
import { isDecay, MAX_INCREMENT, TopK, type TopKOptions } from '../../top-k/top-k';
import {
  create,
  doubleOr,
  positiveOr,
  refuse,
  refuseArity,
  replyEachCount,
  replyEachHas,
  traitsOf,
} from '../shared/command';
import { TOP_K } from './type';

const NO_KEY = 'TopK: key does not exist';
const BAD_DECAY = "TopK: invalid decay value. must be '<= 1' & '> 0'";
const BAD_INCREMENT =
  'TopK: increment must be an integer greater or equal to 0                            and smaller or equal to 100,000';

const { reads, readsFast, writes, writesFast } = traitsOf('topk', 'readonly');

/** Redis gives a name only up to its first zero byte. */
function replyName({ reply }: Call, name: Slice | undefined): void {
  if (name === undefined) reply.null();
  else {
    const { bytes, start } = name;
    let end = start;
    while (end < name.end && bytes[end] !== 0) end++;
    reply.bulkBytes(bytes, start, end);
  }
}

const ITEMS = { arity: -3, syntax: 'key item [item ...]' };

export const TOP_K_COMMANDS: ExtensionCommand[] = [
  {
    ...writesFast,
    name: 'topk.reserve',
    arity: -3,
    syntax: 'key topk [width depth decay]',
    reply: 'ok',
    summary: 'Makes an empty Top-K list.',
    run(call, args) {
      if (args.length !== 3 && args.length !== 6) refuseArity(args);
      if (call.typeOf(args[1]) !== undefined) refuse('TopK: key already exists');
      const options: TopKOptions = { k: positiveOr(args[2], 'TopK: invalid k') };
      if (args.length === 6) {
        options.width = positiveOr(args[3], 'TopK: invalid width');
        options.depth = positiveOr(args[4], 'TopK: invalid depth');
        options.decay = doubleOr(args[5], BAD_DECAY);
        if (!isDecay(options.decay)) refuse(BAD_DECAY);
      }
      create(call, args[1], TOP_K, () => new TopK(options, call));
      call.reply.ok();
    },
  },
  {
    ...writes,
    ...ITEMS,
    name: 'topk.add',
    reply: '(text?)[]',
    summary: 'Counts items in a Top-K list, and gives those that they push out.',
    run(call, args) {
      const topK = call.write(args[1], TOP_K) ?? refuse(NO_KEY);
      call.reply.array(args.length - 2);
      for (let i = 2; i < args.length; i++) replyName(call, topK.offer(args[i], 1));
    },
  },
  {
    ...writes,
    name: 'topk.incrby',
    arity: -4,
    syntax: 'key item increment [item increment ...]',
    reply: '(text? | error)[]',
    summary: 'As TOPK.ADD, with an increment for each item.',
    run(call, args) {
      if (args.length % 2 !== 0) refuseArity(args);
      const topK = call.write(args[1], TOP_K) ?? refuse(NO_KEY);
      call.reply.array(args.length / 2 - 1);
      for (let i = 2; i < args.length; i += 2) {
        const increment = parseInt64(args[i + 1]);
        if (isWithin(increment, 0, MAX_INCREMENT)) replyName(call, topK.offer(args[i], increment));
        else call.reply.error(BAD_INCREMENT);
      }
    },
  },
  {
    ...reads,
    ...ITEMS,
    name: 'topk.query',
    reply: 'int[]',
    summary: 'Says of each item whether it is in a Top-K list.',
    run: (call, args) => replyEachHas(call, args, call.read(args[1], TOP_K) ?? refuse(NO_KEY)),
  },
  {
    ...reads,
    ...ITEMS,
    name: 'topk.count',
    reply: 'int[]',
    summary: 'Estimates the counts of items in a Top-K list.',
    run: (call, args) => replyEachCount(call, args, call.read(args[1], TOP_K) ?? refuse(NO_KEY)),
  },
  {
    ...reads,
    name: 'topk.list',
    arity: -2,
    syntax: 'key [WITHCOUNT]',
    reply: 'more: (text | int)[]; text[]',
    summary: 'Gives the items of a Top-K list, the most frequent first.',
    run(call, args) {
      if (args.length > 3) refuseArity(args);
      const hasCounts = args.length === 3;
      if (hasCounts && !args[2].is('withcount')) refuse('WITHCOUNT keyword expected');
      const entries = (call.read(args[1], TOP_K) ?? refuse(NO_KEY)).ranked();
      call.reply.array(entries.length * (hasCounts ? 2 : 1));
      for (const { name, count } of entries) {
        replyName(call, name);
        if (hasCounts) call.reply.integer(count);
      }
    },
  },
  {
    ...readsFast,
    name: 'topk.info',
    arity: 2,
    syntax: 'key',
    reply: '(status | int | text)[]',
    summary: "Reports a Top-K list's size and decay.",
    run(call, args) {
      const topK = call.read(args[1], TOP_K) ?? refuse(NO_KEY);
      const { reply } = call;
      reply.map(4);
      for (const name of ['k', 'width', 'depth'] as const) {
        reply.status(name);
        reply.integer(topK[name]);
      }
      reply.status('decay');
      reply.double(topK.decay);
    },
  },
];
