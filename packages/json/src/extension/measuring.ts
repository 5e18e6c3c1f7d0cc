// The commands that tell something about values. With a legacy path, each has its own ways to say that it cannot.

import type { Slice } from '@russet/bytes/internals';
import type { ExtensionCommand } from '@russet/keyspace';
import { memoryOf } from '../describe';
import { NO_PATH, refuse } from '../errors';
import { fromEnd, type Search } from '../path/search';
import type { JsonType, Node } from '../tree/node';
import { replyMatches } from './replies';
import { command, expected, NO_KEY, NO_PERMISSION, notA, type Request } from './request';

interface Question {
  type: JsonType;
  /** The error for a missing key with a JSONPath. With a legacy path, that is null. */
  noKey: string;
  /** The errors for a legacy path; without `noMatch`, the reply is null. */
  noMatch?: string;
  wrongType: string;
  answer(request: Request, node: Node, search: Search): void;
}

function ask(request: Request, key: Slice, text: Slice | undefined, question: Question): void {
  const { reply } = request;
  const document = request.read(key);
  if (document === undefined) {
    if (!request.isLegacy(text)) refuse(question.noKey);
    reply.null();
    return;
  }
  const path = request.path(text);
  const search = request.search(document);
  if (!path.isLegacy) {
    replyMatches(reply, search, path, (node) =>
      node.type === question.type ? question.answer(request, node, search) : reply.null(),
    );
    return;
  }
  const node = search.first(path);
  if (node) question.answer(request, node.type === question.type ? node : refuse(question.wrongType), search);
  else if (question.noMatch) refuse(question.noMatch);
  else reply.null();
}

function asking(name: string, reply: string, summary: string, question: Question): ExtensionCommand {
  const spec = { name, arity: -2, flags: 'readonly', syntax: 'key [path]', reply, summary };
  return command(spec, (request, [, key, path]) => ask(request, key, path, question));
}

const LENGTHS = 'int? | (int?)[]';

export const STRLEN = asking('json.strlen', LENGTHS, 'Gives the lengths in bytes of the strings at a path.', {
  type: 'string',
  noKey: NO_KEY,
  noMatch: NO_PATH,
  wrongType: expected('string'),
  answer: ({ reply }, node) => reply.integer(node.text().length),
});

export const ARRLEN = asking('json.arrlen', LENGTHS, 'Gives the lengths of the arrays at a path.', {
  type: 'array',
  noKey: NO_KEY,
  noMatch: NO_PATH,
  wrongType: notA('an array'),
  answer: ({ reply }, node) => reply.integer(node.count),
});

export const OBJLEN = asking('json.objlen', LENGTHS, 'Counts the members of the objects at a path.', {
  type: 'object',
  noKey: notA('an object'),
  wrongType: expected('object'),
  answer: ({ reply }, node) => reply.integer(node.count),
});

export const OBJKEYS = asking(
  'json.objkeys',
  'text[]? | (text[]?)[]',
  'Lists the names in the objects at a path.',
  {
    type: 'object',
    noKey: NO_KEY,
    wrongType: notA('an object'),
    answer({ reply }, node) {
      reply.array(node.count);
      for (const member = node.members(); member.next(); ) reply.bulk(member.name());
    },
  },
);

export const ARRINDEX = command(
  {
    name: 'json.arrindex',
    arity: -4,
    flags: 'readonly',
    syntax: 'key path value [start [stop]]',
    reply: 'int | (int?)[]',
    summary: 'Finds the first position of a value in the arrays at a path.',
  },
  (request, args) => {
    const wanted = request.operand(args[3]);
    const [start = 0, stop = 0] = args.slice(4, 6).map((text) => request.integer(text));
    if (args.length > 6) request.refuseArity();
    if (request.call.typeOf(args[1]) === undefined && request.read(args[1]) === undefined) refuse(NO_PATH);
    ask(request, args[1], args[2], {
      type: 'array',
      noKey: NO_PATH,
      noMatch: NO_PATH,
      wrongType: expected('array'),
      answer({ reply }, array, search) {
        const end = stop === 0 ? array.count : Math.min(fromEnd(stop, array.count), array.count);
        const element = array.members();
        let at = Math.max(0, Math.min(fromEnd(start, array.count), array.count - 1));
        while (at < end && element.seek(at) && !search.areEqual(element, wanted)) at++;
        reply.integer(at < end ? at : -1);
      },
    });
  },
);

export const TYPE = command(
  {
    name: 'json.type',
    arity: -2,
    flags: 'readonly',
    syntax: 'key [path]',
    reply: 'text? | text[]',
    summary: 'Gives the types of the values at a path.',
  },
  (request, [, key, text]) => {
    const { reply } = request;
    const document = request.read(key);
    if (reply.protocol === 3) reply.array(1);
    if (document === undefined) return reply.null();
    const path = request.path(text);
    const search = request.search(document);
    if (!path.isLegacy) return replyMatches(reply, search, path, (node) => reply.text(node.type));
    const node = search.first(path);
    if (node) reply.text(node.type);
    else reply.null();
  },
);

export const DEBUG = command(
  {
    name: 'json.debug',
    arity: -2,
    flags: 'readonly',
    keys: [],
    syntax: 'MEMORY key [path] | HELP',
    reply: 'int | int[] | text[]',
    summary: 'Gives the bytes that the values at a path take.',
  },
  (request, [, subcommand, key, text]) => {
    const { call, reply } = request;
    if (subcommand.is('help')) {
      return reply.texts([
        'MEMORY <key> [path] - reports memory usage',
        'HELP                - this message',
      ]);
    }
    if (!subcommand.is('memory')) refuse('ERR unknown subcommand - try `JSON.DEBUG HELP`');
    if (!call.mayRead(key ?? request.refuseArity())) refuse(NO_PERMISSION);
    const document = request.read(key);
    if (document === undefined) return request.isLegacy(text) ? reply.integer(0) : reply.array(0);
    const path = request.path(text);
    const search = request.search(document);
    const answer = (node: Node) => {
      const bytes = memoryOf(node);
      search.spendBytes(bytes);
      reply.integer(bytes);
    };
    if (path.isLegacy) answer(search.first(path) ?? refuse(NO_PATH));
    else replyMatches(reply, search, path, answer);
  },
);
