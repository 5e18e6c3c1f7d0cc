import { parseInt64, Slice } from '@russet/bytes/internals';
import type { Call } from '@russet/keyspace';
import { NONE } from '../graph/nodes';
import { scoreOf } from '../vector-index';
import { rangeOf } from '../vectors/format';
import { type Args, command, refuse, refuseArity } from './arguments';
import { elementAt } from './save';
import type { StoredSet } from './stored-set';
import { VECTOR_SET } from './type';

/** Replies null if there is no such key or element. */
function withElement(call: Call, args: Args, answer: (set: StoredSet, slot: number) => void): void {
  const set = call.read(args[1], VECTOR_SET);
  const slot = set?.find(args[2]) ?? NONE;
  if (set === undefined || slot === NONE) call.reply.null();
  else answer(set, slot);
}

/** As for SRANDMEMBER: draws with repeats are not bounded by the data, and every client waits for them. */
const MAX_DRAWS = 30_000_000;

interface Bound {
  /** Undefined for `-` and `+`. */
  name?: Slice;
  isOpen?: boolean;
}

function readBound({ bytes, start, end }: Slice, which: string): Bound {
  const sign = start < end ? String.fromCharCode(bytes[start]) : '';
  if (end - start === 1 && (sign === '-' || sign === '+')) return {};
  if (end - start < 2 || (sign !== '[' && sign !== '(')) refuse(`invalid ${which} range format`);
  return { name: new Slice(bytes, start + 1, end), isOpen: sign === '(' };
}

/** The first steps of a shuffle, in which `moved` stands for the array. */
function replyDistinct(call: Call, { nodes, size }: StoredSet, count: number): void {
  const moved = new Map<number, number>();
  call.reply.array(count);
  for (let i = 0; i < count; i++) {
    const drawn = count === size ? i : i + call.random(size - i);
    call.reply.bulk(nodes.name(moved.get(drawn) ?? drawn));
    if (drawn !== i) moved.set(drawn, moved.get(i) ?? i);
  }
}

function replyRepeating(call: Call, { nodes, size }: StoredSet, count: number): void {
  const { reply } = call;
  if (count > MAX_DRAWS)
    refuse(`value is out of range, at most ${MAX_DRAWS} elements can be drawn with repeats`);
  reply.array(count);
  for (let i = 0; i < count && !reply.overflowed; i++) reply.bulk(nodes.name(call.random(size)));
}

export const READING_COMMANDS = [
  command({
    name: 'vcard',
    arity: 2,
    flags: 'readonly fast',
    syntax: 'key',
    reply: 'int',
    summary: 'Counts the elements of a vector set.',
    run: (call, [, key]) => call.reply.integer(call.read(key, VECTOR_SET)?.size ?? 0),
  }),
  command({
    name: 'vdim',
    arity: 2,
    flags: 'readonly fast',
    syntax: 'key',
    reply: 'int',
    summary: 'Gives the dimensions of the vectors as they are stored.',
    run: (call, [, key]) =>
      call.reply.integer(call.read(key, VECTOR_SET)?.rows.dimensions ?? refuse('key does not exist')),
  }),
  command({
    name: 'vismember',
    since: '8.2.0',
    arity: 3,
    flags: 'readonly',
    syntax: 'key element',
    reply: 'int',
    summary: 'Says whether a vector set has an element.',
    run: (call, [, key, name]) =>
      call.reply.boolean((call.read(key, VECTOR_SET)?.find(name) ?? NONE) !== NONE),
  }),
  command({
    name: 'vgetattr',
    arity: 3,
    flags: 'readonly fast',
    syntax: 'key element',
    reply: 'text?',
    summary: "Reads an element's attributes.",
    run: (call, args) =>
      withElement(call, args, ({ nodes }, slot) => call.reply.bulkOrNull(nodes.attributes(slot))),
  }),
  command({
    name: 'vemb',
    arity: -3,
    flags: 'readonly fast',
    syntax: 'key element [RAW]',
    reply: 'RAW: [status, ...text[]]?; text[]?',
    summary: "Reads an element's vector, as nearly as it was kept.",
    run(call, args) {
      const { reply } = call;
      if (args.some((option, i) => i > 2 && !option.is('raw'))) refuse('invalid option');
      withElement(call, args, (set, slot) => {
        const { nodes, rows } = set;
        if (args.length === 3) {
          reply.array(rows.dimensions);
          for (const value of set.vector(slot)) reply.double(value);
          return;
        }
        const hasRange = rows.quantization === 'int8';
        reply.array(hasRange ? 4 : 3);
        reply.status(rows.quantization);
        reply.bulk(elementAt(set, slot).vector);
        reply.double(nodes.magnitude(slot));
        if (hasRange) reply.double(rangeOf(rows, rows.at(slot)));
      });
    },
  }),
  command({
    name: 'vlinks',
    arity: -3,
    flags: 'readonly fast',
    syntax: 'key element [WITHSCORES]',
    reply: 'text[][]?',
    summary: "Lists an element's neighbours on each level of the graph, from the top.",
    run(call, args) {
      const { reply } = call;
      const withScores = args.length === 4 && args[3].is('withscores');
      if (args.length > 3 && !withScores) refuseArity('VLINKS');
      withElement(call, args, (set, slot) => {
        const { nodes } = set;
        reply.array(nodes.level(slot) + 1);
        for (let level = nodes.level(slot); level >= 0; level--) {
          const neighbours = nodes.neighbours(slot, level);
          if (withScores) reply.map(neighbours.length);
          else reply.array(neighbours.length);
          for (const other of neighbours) {
            reply.bulk(nodes.name(other));
            if (withScores) reply.double(Math.fround(scoreOf(set.distanceBetween(slot, other))));
          }
        }
      });
    },
  }),
  command({
    name: 'vinfo',
    arity: 2,
    flags: 'readonly fast',
    syntax: 'key',
    reply: '[status, status, ...(status | int)[]]?',
    summary: 'Describes a vector set.',
    run(call, [, key]) {
      const { reply } = call;
      const set = call.read(key, VECTOR_SET);
      if (set === undefined) return reply.nullArray();
      const numbers = Object.entries({
        'hnsw-m': set.m,
        'vector-dim': set.rows.dimensions,
        'projection-input-dim': set.projection?.inputs ?? 0,
        size: set.size,
        'max-level': set.topLevel,
        'attributes-count': set.attributed,
        'vset-uid': set.uid ?? 0,
        'hnsw-max-node-uid': set.lastId,
      });
      reply.map(1 + numbers.length);
      reply.status('quant-type');
      reply.status(set.rows.quantization);
      for (const [name, value] of numbers) {
        reply.status(name);
        reply.integer(value);
      }
    },
  }),
  command({
    name: 'vrandmember',
    arity: -2,
    flags: 'readonly',
    syntax: 'key [count]',
    reply: 'more: text[]; text?',
    summary: 'Picks elements at random; with a negative count they may repeat.',
    run(call, args) {
      const { reply } = call;
      if (args.length > 3) refuseArity('VRANDMEMBER');
      const count =
        args.length === 2
          ? undefined
          : Number(parseInt64(args[2]) ?? refuse('COUNT value is not an integer'));
      if (count === 0) return reply.array(0);
      const set = call.read(args[1], VECTOR_SET);
      if (count === undefined) reply.bulkOrNull(set?.nodes.name(call.random(set.size)));
      else if (set === undefined) reply.array(0);
      else if (count < 0) replyRepeating(call, set, -count);
      else replyDistinct(call, set, Math.min(count, set.size));
    },
  }),
  command({
    name: 'vrange',
    since: '8.4.0',
    arity: -4,
    flags: 'readonly',
    syntax: 'key start end [count]',
    reply: 'text[]',
    summary: 'Lists the elements whose names lie in a range, in order.',
    run(call, args) {
      const { reply } = call;
      if (args.length > 5) refuseArity('VRANGE');
      const limit = args.length === 4 ? -1 : Number(parseInt64(args[4]) ?? refuse('invalid COUNT value'));
      const from = readBound(args[2], 'start');
      const to = readBound(args[3], 'end');
      if (args[2].is('+') || args[3].is('-'))
        refuse("'-' can only be used as first argument, '+' only as second");
      const set = call.read(args[1], VECTOR_SET);
      if (set === undefined) return reply.array(0);
      const mark = reply.defer();
      let count = 0;
      for (const slot of set.slotsByName(from.name)) {
        const name = set.nodes.name(slot);
        const order = to.name === undefined ? -1 : name.compare(to.name);
        if (count === limit || order > 0 || (order === 0 && to.isOpen)) break;
        if (from.isOpen && from.name?.equals(name)) continue;
        reply.bulk(name);
        count++;
      }
      reply.endArray(mark, count);
    },
  }),
];
