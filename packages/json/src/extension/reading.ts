// The commands that give values as they are.

import type { Slice } from '@russet/bytes/internals';
import { JsonError, NO_PATH, NOT_UTF8, refuse } from '../errors';
import { type Spacing, TextPrinter } from '../formats/text-printer';
import { isUtf8 } from '../formats/utf8';
import type { Search } from '../path/search';
import type { Path } from '../path/syntax';
import { type Format, formatOf, NO_FORMAT_IN_RESP2, replyMatches, replyValue } from './replies';
import { command, NO_PERMISSION, type Request } from './request';

const SPACINGS = ['indent', 'newline', 'space'] as const;

/** Prints the first match for a legacy path, or else all in an array. Says whether there was anything to print. */
function print(printer: TextPrinter, search: Search, path: Path, isLegacy: boolean): boolean {
  let count = 0;
  if (!isLegacy) printer.enter(false);
  search.each(path, (node) => {
    const before = printer.out.length;
    if (!isLegacy) printer.beginMember(count);
    printer.write(node);
    // However it is spaced, one value is a fair thing to ask for.
    if (count++ > 0 || before > 1) search.spendBytes(printer.out.length - before);
    return isLegacy;
  });
  if (!isLegacy) printer.leave(false, count);
  return count > 0 || !isLegacy;
}

function printAll(request: Request, printer: TextPrinter, search: Search, texts: Slice[]): void {
  const isLegacy = texts.every((text) => request.isLegacy(text));
  const distinct = new Map(texts.map((text) => [text.latin1(), text]));
  printer.enter(true);
  for (const [i, text] of [...distinct.values()].entries()) {
    const path = request.path(text);
    printer.beginMember(i);
    printer.name(text);
    if (!print(printer, search, path, isLegacy)) refuse(NO_PATH);
  }
  printer.leave(true, distinct.size);
}

export const GET = command(
  {
    name: 'json.get',
    arity: -2,
    flags: 'readonly',
    syntax:
      'key [INDENT indent] [NEWLINE newline] [SPACE space] [FORMAT STRING | EXPAND1 | EXPAND] [path [path ...]]',
    reply: 'text?',
    summary: 'Gives the values at one or more paths as JSON text.',
  },
  (request, args) => {
    const { reply } = request;
    const texts: Slice[] = [];
    let spacing: Spacing | undefined;
    let format: Format = 'text';
    for (let i = 2; i < args.length; i++) {
      const word = args[i];
      const option = SPACINGS.find((name) => word.is(name));
      if (option) {
        const text = args[++i] ?? request.refuseArity();
        spacing = { ...spacing, [option]: isUtf8(text) ? text : refuse(NOT_UTF8) };
      } else if (word.is('format')) {
        if (reply.protocol === 2) refuse(NO_FORMAT_IN_RESP2);
        format = formatOf(args[++i] ?? request.refuseArity(), 'string');
      } else if (!word.is('noescape')) {
        texts.push(word);
      }
    }
    const document = request.read(args[1]);
    if (document === undefined) return reply.null();
    const search = request.search(document);
    if (format !== 'text') {
      reply.array(texts.length || 1);
      for (const text of texts.length > 0 ? texts : [undefined]) {
        replyMatches(reply, search, request.path(text), (node) => replyValue(request, node, format));
      }
      return;
    }
    const printer = new TextPrinter(request.space.out, spacing);
    if (texts.length > 1) printAll(request, printer, search, texts);
    else if (!print(printer, search, request.path(texts[0]), request.isLegacy(texts[0]))) refuse(NO_PATH);
    reply.bulkBytes(printer.out.bytes, 0, printer.out.length);
  },
);

/** Undefined for a malformed path, which matches nothing in JSON.MGET. */
function lenientPath(request: Request, text: Slice): Path | undefined {
  try {
    return request.path(text);
  } catch (error) {
    if (error instanceof JsonError) return undefined;
    throw error;
  }
}

export const MGET = command(
  {
    name: 'json.mget',
    arity: -3,
    flags: 'readonly',
    syntax: 'key [key ...] path',
    reply: '(text?)[]',
    summary: 'Gives the values at one path of several keys.',
  },
  (request, args) => {
    const { call, reply } = request;
    const keys = args.slice(1, -1);
    // Redis declares only the first key, so the engine has not checked the others.
    if (!keys.every((key) => call.mayRead(key))) refuse(NO_PERMISSION);
    const path = lenientPath(request, args[args.length - 1]);
    reply.array(keys.length);
    for (const key of keys) {
      if (reply.overflowed) break;
      const document = request.isOfAnotherType(key) ? undefined : request.read(key);
      const printer = new TextPrinter(request.space.out.clear());
      if (document && path && print(printer, request.search(document), path, path.isLegacy))
        reply.bulk(printer.out.slice());
      else reply.null();
    }
  },
);

export const RESP = command(
  {
    name: 'json.resp',
    arity: -2,
    flags: 'readonly',
    syntax: 'key [path]',
    reply: 'any',
    summary: 'Gives the values at a path as nested replies.',
  },
  (request, [, key, text]) => {
    const document = request.read(key);
    if (document === undefined) return request.reply.null();
    const path = request.path(text);
    const search = request.search(document);
    if (path.isLegacy) replyValue(request, search.first(path) ?? refuse(NO_PATH), 'resp');
    else replyMatches(request.reply, search, path, (node) => replyValue(request, node, 'resp'));
  },
);
