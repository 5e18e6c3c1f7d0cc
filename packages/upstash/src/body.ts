import { decodeValidUtf8, Slice } from '@russet/bytes/internals';
import { ReplyWriter } from '@russet/resp';
import { MAX_ARGUMENTS } from './policy';
import { badRequest, Refusal } from './responses';

export async function readBody({ body, headers }: Request, limit: number): Promise<Slice> {
  const check = (size: number) => {
    if (size > limit) throw new Refusal(413, `ERR max request size exceeded. Limit: ${limit} bytes`);
  };
  check(Number(headers.get('content-length')));
  const whole = new ReplyWriter();
  const reader = body?.getReader();
  try {
    for (let next = await reader?.read(); next?.done === false; next = await reader?.read()) {
      check(whole.length + next.value.length);
      whole.raw(Slice.from(next.value).view());
    }
  } finally {
    reader?.cancel().catch(() => {});
  }
  if (whole.overflowed) throw new Refusal(413, 'OOM the request does not fit in memory');
  return new Slice(whole.take());
}

/** From `["SET", "n", 1]`. */
export function commandIn(body: Slice): Slice[] {
  const { items, numbers } = parseArray(body);
  return commandOf(items, numbers);
}

/** From `[["SET", "n", 1], ["INCR", "n"]]`. */
export function commandsIn(body: Slice): Slice[][] {
  const { items, numbers } = parseArray(body);
  if (items.length === 0) throw badRequest('the list of commands is empty');
  return items.map((item) => commandOf(item, numbers));
}

function commandOf(words: unknown, numbers: Iterator<string>): Slice[] {
  if (!Array.isArray(words)) throw badRequest('each command must be a JSON array');
  if (words.length === 0) throw badRequest('empty command');
  return words.map((word) => {
    if (typeof word === 'object') throw notAnArgument(word === null ? 'null' : 'an array');
    return Slice.from(typeof word === 'number' ? numbers.next().value : String(word));
  });
}

function notAnArgument(what: string): Refusal {
  return badRequest(`an argument must be a string, a number or a boolean, not ${what}`);
}

function parseArray(body: Slice): { items: unknown[]; numbers: Iterator<string> } {
  const numbers = survey(body).values();
  let items: unknown;
  try {
    items = JSON.parse(decodeValidUtf8(body.view()));
  } catch {
    // The parser's own message quotes the body, which may hold a secret.
    throw badRequest('the body is not valid JSON in UTF-8');
  }
  if (!Array.isArray(items)) throw badRequest('the body must be a JSON array');
  return { items, numbers };
}

/** Gives the numbers as they are written, since `JSON.parse` rounds them. It also refuses what that would be slow on. */
function survey({ bytes, start, end }: Slice): string[] {
  const characterAt = (at: number) => (at < end ? String.fromCharCode(bytes[at]) : '"');
  const numbers: string[] = [];
  let depth = 0;
  let commas = 0;
  for (let at = start; at < end; at++) {
    const character = characterAt(at);
    if (character === '"') {
      while (characterAt(++at) !== '"') if (characterAt(at) === '\\') at++;
    } else if (character === '-' || (character >= '0' && character <= '9')) {
      const first = at;
      while ('0123456789.eE+-'.includes(characterAt(at + 1))) at++;
      // Not JSON, as the parser will find.
      if (numbers.length > commas) break;
      numbers.push(new Slice(bytes, first, at + 1).latin1());
    } else if (character === '{') {
      throw depth === 0 ? badRequest('the body must be a JSON array') : notAnArgument('an object');
    } else if (character === '[' && ++depth > 2) {
      throw notAnArgument('an array');
    } else if (character === ']') {
      depth--;
    } else if (character === ',' && ++commas >= MAX_ARGUMENTS) {
      throw new Refusal(413, `ERR a request may have at most ${MAX_ARGUMENTS} arguments`);
    }
  }
  return numbers;
}
