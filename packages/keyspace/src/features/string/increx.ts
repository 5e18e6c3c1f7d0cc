import type { Int64, LongDouble, Slice } from '@russet/bytes';
import type { CommandSpec } from '../../catalog/command';
import type { Entry } from '../../data/entry';
import { EventClass } from '../../data/events';
import { failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import { type Arithmetic, FLOATS, INTEGERS } from './arithmetic';
import { COUNTER } from './counters';
import { expireAtOnce } from './deletion';
import { deadlineArgument, EXPIRY_SYNTAX, Option, optionNamed } from './options';

class Request {
  integer: Int64 | undefined = undefined;
  float: LongDouble | undefined = undefined;
  lowerBound: Slice | undefined = undefined;
  upperBound: Slice | undefined = undefined;
  saturates = false;
  /** An `Expiry` option, `Persist`, or 0. */
  lifetime = 0;
  time: Slice | undefined = undefined;
  /** ENX: a deadline that the key has already stays. */
  keepsDeadline = false;

  /** Unlike in SET, no option may be repeated. */
  constructor(args: Slice[]) {
    for (let i = 2; i < args.length; i++) {
      if (this.takeFlag(args[i])) continue;
      if (i + 1 === args.length) throw SYNTAX_ERROR;
      this.takePair(args[i], args[++i]);
    }
  }

  private takeFlag(word: Slice): boolean {
    if (word.is('saturate') && !this.saturates) this.saturates = true;
    else if (word.is('enx') && !this.keepsDeadline && this.lifetime !== Option.Persist)
      this.keepsDeadline = true;
    else if (word.is('persist') && !this.keepsDeadline && this.lifetime === 0) this.lifetime = Option.Persist;
    else return false;
    return true;
  }

  private takePair(word: Slice, argument: Slice): void {
    const lacksAmount = this.integer === undefined && this.float === undefined;
    if (word.is('byint') && lacksAmount) {
      this.integer = INTEGERS.parse(argument, 'Increment');
    } else if (word.is('byfloat') && lacksAmount) {
      this.float = FLOATS.parse(argument, 'Increment');
      if (!FLOATS.isFinite(this.float)) throw failure('BYFLOAT increment cannot be Infinity');
    } else if (word.is('lbound') && this.lowerBound === undefined) {
      this.lowerBound = argument;
    } else if (word.is('ubound') && this.upperBound === undefined) {
      this.upperBound = argument;
    } else if (optionNamed(word) & Option.Expiry && this.lifetime === 0) {
      this.lifetime = optionNamed(word);
      this.time = argument;
    } else {
      throw SYNTAX_ERROR;
    }
  }
}

function increment<Value>(
  client: Client,
  key: Slice,
  request: Request,
  numbers: Arithmetic<Value>,
  amount: Value,
): void {
  const { core, db, reply } = client;
  const lower = request.lowerBound ? numbers.parse(request.lowerBound, 'LBOUND') : numbers.min;
  const upper = request.upperBound ? numbers.parse(request.upperBound, 'UBOUND') : numbers.max;
  if (numbers.isBelow(upper, lower)) throw failure("LBOUND can't be greater than UBOUND");
  if (request.keepsDeadline && !request.time) throw failure('ENX flag requires an expiration');
  let deadline = request.time && deadlineArgument(client, request.lifetime, request.time);

  const entry = db.write(key);
  const old = entry === undefined ? numbers.zero : numbers.parse(entry.string(), 'value');
  if (!numbers.isFinite(old)) throw failure('value cannot be Infinity');
  const sum = numbers.add(old, amount);
  const isHigh = sum === undefined ? numbers.isBelow(numbers.zero, amount) : numbers.isBelow(upper, sum);
  const isWithin = sum !== undefined && !isHigh && !numbers.isBelow(sum, lower);
  const bound = isHigh ? upper : lower;
  const value = isWithin ? sum : request.saturates ? bound : old;
  const applied = numbers.add(value, numbers.negate(old));
  if (applied === undefined) throw numbers.tooFar;
  reply.array(2);
  numbers.reply(reply, value);
  numbers.reply(reply, applied);
  if (!isWithin && !request.saturates) return;

  if (request.keepsDeadline && entry?.hasDeadline) deadline = undefined;
  if (deadline !== undefined && core.isAlreadyDue(deadline)) {
    expireAtOnce(client, key, entry);
    return;
  }
  const stored = numbers.store(db, key, entry, value);
  db.changed(key, EventClass.String, numbers.event);
  settleDeadline(client, key, stored, deadline, request.lifetime === Option.Persist);
}

/** Also tells the feed the outcome, as a SET. */
function settleDeadline(
  client: Client,
  key: Slice,
  entry: Entry,
  deadline: Int64 | undefined,
  persists: boolean,
): void {
  const { core, db } = client;
  if (deadline !== undefined || (persists && entry.hasDeadline)) {
    db.setDeadline(entry, deadline);
    db.notify(key, EventClass.Generic, persists ? 'persist' : 'expire');
  }
  if (!core.feed.isActive) return;
  if (deadline !== undefined) client.propagate('SET', key, entry.string(), 'PXAT', deadline);
  else client.propagate('SET', key, entry.string(), ...(persists ? [] : ['KEEPTTL']));
}

export const increx: CommandSpec = {
  ...COUNTER,
  name: 'increx',
  since: '8.8.0',
  arity: -2,
  syntax: `key [BYFLOAT float | BYINT integer] [SATURATE] [LBOUND lower] [UBOUND upper] [${EXPIRY_SYNTAX} | PERSIST] [ENX]`,
  reply: 'BYFLOAT: [text, text]; [int, int]',
  summary: 'Adds to a number within bounds and sets its deadline. Gives the value, and how much was added.',
  run(client, args) {
    const request = new Request(args);
    if (request.float === undefined) increment(client, args[1], request, INTEGERS, request.integer ?? 1);
    else increment(client, args[1], request, FLOATS, request.float);
  },
};
