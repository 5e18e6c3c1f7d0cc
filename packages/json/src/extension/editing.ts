// The commands that change numbers, booleans, strings and arrays where they are.

import type { Slice } from '@russet/bytes/internals';
import type { ExtensionCommand } from '@russet/keyspace';
import type { Arithmetic, JsonNumber } from '../arithmetic';
import type { Change, Results } from '../change';
import { refuse } from '../errors';
import { floatText } from '../formats/number-text';
import type { Path } from '../path/syntax';
import { Kind } from '../tree/kinds';
import { type Format, formatOf, NO_FORMAT_IN_RESP2, replyNumber, replyResults, replyValue } from './replies';
import { command, expected, integerOf, notA, type Request } from './request';

const LENGTHS = 'int | (int?)[]';
const NOT_A_NUMBER = 'ERR Path does not exist or does not contains a number';

function numberText(number: JsonNumber | undefined): string {
  return number?.isFloat ? floatText(number.value as number, Kind.F64) : String(number?.value ?? null);
}

function calculating(name: string, operation: Arithmetic, summary: string): ExtensionCommand {
  const spec = { name, arity: 4, flags: 'write', syntax: 'key path number', reply: 'text', summary };
  return command(spec, (request, [, key, text, operand]) => {
    const { reply } = request;
    const change = request.change(key);
    const path = request.path(text);
    const results = change.calculate(path, operation, () => request.operand(operand));
    if (reply.protocol === 3) {
      replyResults(reply, { isLegacy: false }, results, NOT_A_NUMBER, ({ value, isFloat }) =>
        replyNumber(reply, value, isFloat),
      );
    } else if (path.isLegacy) {
      replyResults(reply, path, results, NOT_A_NUMBER, (number) => reply.text(numberText(number)));
    } else {
      reply.text(`[${results.map(numberText)}]`);
    }
  });
}

export const NUMINCRBY = calculating('json.numincrby', 'add', 'Adds to the numbers at a path.');
export const NUMMULTBY = calculating('json.nummultby', 'multiply', 'Multiplies the numbers at a path.');
export const NUMPOWBY = calculating('json.numpowby', 'power', 'Raises the numbers at a path to a power.');

export const TOGGLE = command(
  {
    name: 'json.toggle',
    arity: 3,
    flags: 'write',
    syntax: 'key path',
    reply: 'text | (int?)[]',
    summary: 'Turns the booleans at a path over.',
  },
  (request, [, key, text]) => {
    const { reply } = request;
    const change = request.change(key);
    const path = request.path(text);
    replyResults(reply, path, change.toggle(path), notA('a bool'), (value) =>
      path.isLegacy ? reply.text(String(value)) : reply.integer(Number(value)),
    );
  },
);

/** Runs a change that gives lengths. */
function resize(
  request: Request,
  key: Slice,
  text: Slice | undefined,
  type: string,
  make: (change: Change, path: Path) => Results<number>,
): void {
  const change = request.change(key);
  const path = request.path(text);
  replyResults(request.reply, path, make(change, path), notA(type), (length) =>
    request.reply.integer(length),
  );
}

export const STRAPPEND = command(
  {
    name: 'json.strappend',
    arity: -3,
    flags: 'write denyoom',
    syntax: 'key [path] value',
    reply: LENGTHS,
    summary: 'Adds to the end of the strings at a path.',
  },
  (request, args) => {
    const added = () => {
      const value = request.operand(args[3] ?? args[2]);
      return value.type === 'string' ? value.text() : refuse(expected('string'));
    };
    resize(request, args[1], args.length > 3 ? args[2] : undefined, 'a string', (change, path) =>
      change.appendText(path, added),
    );
  },
);

function insert(request: Request, args: readonly Slice[], index: number | undefined): void {
  const values = args.slice(index === undefined ? 3 : 4).map((text) => request.value(text));
  if (values.length === 0) request.refuseArity();
  resize(request, args[1], args[2], 'an array', (change, path) => change.insert(path, index, values));
}

export const ARRAPPEND = command(
  {
    name: 'json.arrappend',
    arity: -3,
    flags: 'write denyoom',
    syntax: 'key path value [value ...]',
    reply: LENGTHS,
    summary: 'Adds values to the end of the arrays at a path.',
  },
  (request, args) => insert(request, args, undefined),
);

export const ARRINSERT = command(
  {
    name: 'json.arrinsert',
    arity: -5,
    flags: 'write denyoom',
    syntax: 'key path index value [value ...]',
    reply: LENGTHS,
    summary: 'Inserts values before a position of the arrays at a path.',
  },
  (request, args) => insert(request, args, request.integer(args[3])),
);

export const ARRTRIM = command(
  {
    name: 'json.arrtrim',
    arity: 5,
    flags: 'write',
    syntax: 'key path start stop',
    reply: LENGTHS,
    summary: 'Keeps only a range of the arrays at a path.',
  },
  (request, args) => {
    const start = request.integer(args[3]);
    const stop = request.integer(args[4]);
    resize(request, args[1], args[2], 'an array', (change, path) => change.trim(path, start, stop));
  },
);

export const ARRPOP = command(
  {
    name: 'json.arrpop',
    arity: -2,
    flags: 'write',
    syntax: 'key [FORMAT STRINGS | EXPAND1 | EXPAND] [path [index]]',
    reply: 'text? | (text?)[]',
    summary: 'Takes an element out of the arrays at a path.',
  },
  (request, args) => {
    const { reply } = request;
    const hasFormat = args.length > 3 && args[2].is('format');
    const format: Format = hasFormat ? formatOf(args[3], 'strings') : 'text';
    if (format !== 'text' && reply.protocol === 2) refuse(NO_FORMAT_IN_RESP2);
    const [text, index] = args.slice(hasFormat ? 4 : 2);
    const change = request.change(args[1]);
    const path = request.path(text);
    const results = change.pop(path, (index && integerOf(index)) ?? -1);
    replyResults(reply, path, results, notA('an array'), (node) =>
      node ? replyValue(request, node, format) : reply.null(),
    );
  },
);
