import type { Int64, Slice } from '@russet/bytes/internals';
import type { ReplyWriter } from '@russet/resp';
import type { Results } from '../change';
import { refuse } from '../errors';
import { TextPrinter } from '../formats/text-printer';
import type { Search } from '../path/search';
import type { Path } from '../path/syntax';
import { TRUE } from '../tree/encoding';
import { Kind } from '../tree/kinds';
import type { Node } from '../tree/node';
import type { Request } from './request';

/** How values are given: as JSON text; scalars as RESP3's own and containers as text; all as RESP3's own; JSON.RESP's. */
export type Format = 'text' | 'expand1' | 'expand' | 'resp';

/** Reads the word after FORMAT. `textWord` is the command's name for its usual format. */
export function formatOf(word: Slice, textWord: string): Format {
  if (word.is(textWord)) return 'text';
  return word.is('expand1') ? 'expand1' : word.is('expand') ? 'expand' : refuse('ERR wrong reply format');
}

export const NO_FORMAT_IN_RESP2 = 'ERR FORMAT argument is not supported on RESP2';

export function replyValue(request: Request, node: Node, format: Format): void {
  const { reply } = request;
  if (format === 'text' || (format === 'expand1' && node.isContainer)) {
    const printer = new TextPrinter(request.space.out.clear());
    printer.write(node);
    reply.bulkBytes(printer.out.bytes, 0, printer.out.length);
  } else if (node.isContainer) {
    const isObject = node.kind === Kind.Object;
    if (format === 'resp') {
      reply.array(1 + node.count * (isObject ? 2 : 1));
      reply.status(isObject ? '{' : '[');
    } else if (isObject) reply.map(node.count);
    else reply.array(node.count);
    for (const member = node.members(); member.next(); ) {
      if (isObject) reply.bulk(member.name());
      replyValue(request, member, format);
    }
  } else if (node.isNumber) replyNumber(reply, node.number, node.type === 'number');
  else if (node.type === 'string') reply.bulk(node.text());
  else if (node.type === 'null') reply.null();
  else if (format === 'resp') reply.status(String(node.tag === TRUE));
  else reply.boolean(node.tag === TRUE);
}

export function replyNumber(reply: ReplyWriter, value: Int64, isFloat: boolean): void {
  if (isFloat || value >= 2 ** 63) reply.double(Number(value));
  else reply.integer(value);
}

/** An array with one reply for each match. */
export function replyMatches(
  reply: ReplyWriter,
  search: Search,
  path: Path,
  answer: (node: Node) => void,
): void {
  const mark = reply.defer();
  let count = 0;
  search.each(path, (node) => {
    const before = reply.length;
    answer(node);
    search.spendBytes(Math.max(0, reply.length - before));
    count++;
    return reply.overflowed;
  });
  reply.endArray(mark, count);
}

/** For a legacy path, the last result or else the error `ifNone`; for any other, all of them. */
export function replyResults<Result>(
  reply: ReplyWriter,
  path: Pick<Path, 'isLegacy'>,
  results: Results<Result>,
  ifNone: string,
  answer: (result: Result) => void,
): void {
  if (path.isLegacy) {
    const last = results.findLast((result) => result !== undefined);
    answer(last === undefined ? refuse(ifNone) : last);
    return;
  }
  reply.array(results.length);
  for (const result of results) {
    if (result === undefined) reply.null();
    else answer(result);
  }
}
