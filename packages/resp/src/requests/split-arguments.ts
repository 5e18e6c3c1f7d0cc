import { Slice } from '@russet/bytes';

const SPACE = /[ \t\n\v\f\r]*/y;
const BARE = /[^ \t\n\r"']*/y;
const ESCAPE_IN_DOUBLE_QUOTES = /\\(?:x([0-9a-fA-F]{2})|(.))/gs;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', a: '\x07' };

/**
 * Splits a line as inline commands, redis.conf and redis-cli do: on white space, with "double quotes"
 * (`\n`, `\xff`) and 'single quotes'. Undefined if a quote is left open or runs into the next word.
 */
export function splitArguments(line: Slice): Slice[] | undefined {
  const [text] = line.latin1().split('\0', 1);
  const words: Slice[] = [];
  for (let at = skip(SPACE, text, 0); at < text.length; at = skip(SPACE, text, at)) {
    const bareEnd = skip(BARE, text, at);
    let word = text.slice(at, bareEnd);
    at = bareEnd;
    if (text[at] === '"' || text[at] === "'") {
      const close = closingQuote(text, at);
      if (close < 0 || (close + 1 < text.length && skip(SPACE, text, close + 1) === close + 1))
        return undefined;
      word += unquote(text[at], text.slice(at + 1, close));
      at = close + 1;
    }
    words.push(Slice.fromLatin1(word));
  }
  return words;
}

function skip(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  pattern.test(text);
  return pattern.lastIndex;
}

function closingQuote(text: string, open: number): number {
  const quote = text[open];
  for (let at = open + 1; at < text.length; at++) {
    if (text[at] === quote) return at;
    if (text[at] === '\\' && (quote === '"' || text[at + 1] === "'")) at++;
  }
  return -1;
}

function unquote(quote: string, body: string): string {
  if (quote === "'") return body.replaceAll("\\'", "'");
  return body.replace(ESCAPE_IN_DOUBLE_QUOTES, (_, hex: string | undefined, character: string) =>
    hex === undefined ? (ESCAPES[character] ?? character) : String.fromCharCode(Number.parseInt(hex, 16)),
  );
}
