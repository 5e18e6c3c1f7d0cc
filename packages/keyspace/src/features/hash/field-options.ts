// The arguments of the commands that take `FIELDS numfields field ...`. Redis has three grammars for them.

import type { Slice } from '@russet/bytes';
import { MAX_FIELD_DEADLINE } from '@russet/containers/internals';
import { integerArgument, integerBetween, invalidExpireTime, quoted, type TimeUnit } from '../../arguments';
import { type CommandError, failure, wrongArity } from '../../errors';
import type { Client } from '../../runtime/client';

export const FIELDS_SYNTAX = 'FIELDS numfields field [field ...]';

const MAX_FIELD_COUNT = 0x7fffffff;

const NO_FIELDS = failure('missing FIELDS argument');
const FIELDS_TWICE = failure('FIELDS keyword specified multiple times');
const BAD_COUNT = failure('Number of fields must be a positive integer');
const BAD_EXPIRE_COUNT = failure('Parameter `numFields` should be greater than 0');
const BAD_ACCESS_COUNT = failure('invalid number of fields');

function unknownArgument(text: Slice): CommandError {
  return failure(`unknown argument: ${quoted(text)}`);
}

/** The arguments that the count at `args[at]` covers, `width` for each field. */
function countedArguments(args: Slice[], at: number, width: number, badCount: CommandError): Slice[] {
  const end = at + 1 + integerBetween(args[at], 1, MAX_FIELD_COUNT, badCount) * width;
  if (end > args.length) throw failure('wrong number of arguments');
  return args.slice(at + 1, end);
}

export function deadlineArgument(client: Client, text: Slice, unit: TimeUnit, from: 'now' | 'epoch'): number {
  const amount = integerArgument(text);
  if (amount < 0) throw failure('invalid expire time, must be >= 0');
  const deadline = (from === 'now' ? client.core.now : 0) + (unit === 'seconds' ? amount * 1000 : amount);
  if (deadline > MAX_FIELD_DEADLINE) throw invalidExpireTime(client);
  return deadline;
}

/** For commands with no options, where the fields follow the key. */
export function fieldsArgument(args: Slice[]): Slice[] {
  if (!args[2].is('fields'))
    throw failure('Mandatory argument FIELDS is missing or not at the right position');
  if (integerBetween(args[3], 1, Number.POSITIVE_INFINITY, BAD_COUNT) !== args.length - 4) {
    throw failure('The `numfields` parameter must match the number of arguments');
  }
  return args.slice(4);
}

const CONDITIONS = ['nx', 'xx', 'gt', 'lt'] as const;

export type Condition = (typeof CONDITIONS)[number];

/** What follows the time in HEXPIRE and its kin, in any order. */
export function expireOptions(args: Slice[]): { fields: Slice[]; condition: Condition | undefined } {
  let fields: Slice[] | undefined;
  let condition: Condition | undefined;
  let isContradictory = false;
  for (let i = 3; i < args.length; i++) {
    if (args[i].is('fields')) {
      if (fields !== undefined) throw FIELDS_TWICE;
      if (i + 2 >= args.length) throw failure('FIELDS requires at least numfields and one field argument');
      fields = countedArguments(args, ++i, 1, BAD_EXPIRE_COUNT);
      i += fields.length;
    } else {
      const named = CONDITIONS.find((name) => args[i].is(name));
      if (named === undefined) throw unknownArgument(args[i]);
      isContradictory ||= condition !== undefined && condition !== named;
      condition = named;
    }
  }
  if (fields === undefined) throw NO_FIELDS;
  if (isContradictory) throw failure('Multiple condition flags specified');
  return { fields, condition };
}

const TIME_OPTIONS: { name: string; unit: TimeUnit; from: 'now' | 'epoch' }[] = [
  { name: 'ex', unit: 'seconds', from: 'now' },
  { name: 'px', unit: 'milliseconds', from: 'now' },
  { name: 'exat', unit: 'seconds', from: 'epoch' },
  { name: 'pxat', unit: 'milliseconds', from: 'epoch' },
];

export const TIME_SYNTAX =
  'EX seconds | PX milliseconds | EXAT unix-time-seconds | PXAT unix-time-milliseconds';

export interface AccessOptions {
  /** Fields for HGETEX; field and value pairs for HSETEX. */
  operands: Slice[];
  deadline: number | 'persist' | 'keepttl' | undefined;
  /** Where the time is among the arguments, if one was given. */
  timeIndex: number;
  /** FXX is true and FNX false. */
  mustExist: boolean | undefined;
}

/** What follows the key in HGETEX and HSETEX, in any order. */
export function accessOptions(client: Client, args: Slice[], command: 'hgetex' | 'hsetex'): AccessOptions {
  const isSet = command === 'hsetex';
  const timeless = isSet ? 'keepttl' : 'persist';
  const options: AccessOptions = { operands: [], deadline: undefined, timeIndex: -1, mustExist: undefined };
  for (let i = 2; i < args.length; i++) {
    const word = args[i];
    const isLast = i + 1 === args.length;
    const time = TIME_OPTIONS.find(({ name }) => word.is(name));
    if (word.is('fields')) {
      if (options.operands.length > 0) throw FIELDS_TWICE;
      if (isLast) throw wrongArity(command);
      options.operands = countedArguments(args, ++i, isSet ? 2 : 1, BAD_ACCESS_COUNT);
      i += options.operands.length;
    } else if (time !== undefined || word.is(timeless)) {
      if (options.deadline !== undefined) {
        throw failure(
          `Only one of EX, PX, EXAT, PXAT or ${timeless.toUpperCase()} arguments can be specified`,
        );
      }
      if (time !== undefined && isLast) throw failure('missing expire time');
      options.deadline = time ? deadlineArgument(client, args[++i], time.unit, time.from) : timeless;
      options.timeIndex = i;
    } else if (isSet && (word.is('fxx') || word.is('fnx'))) {
      if (options.mustExist !== undefined) throw failure('Only one of FXX or FNX arguments can be specified');
      options.mustExist = word.is('fxx');
    } else {
      throw unknownArgument(word);
    }
  }
  if (options.operands.length === 0) throw NO_FIELDS;
  return options;
}
