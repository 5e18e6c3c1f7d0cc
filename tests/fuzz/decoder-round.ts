import assert from 'node:assert/strict';
import { type Random, Slice } from '@russet/bytes/internals';
import { RequestDecoder, RequestError } from '@russet/resp';

const SCRAPS = [
  '*',
  '$',
  '\r',
  '\n',
  '\r\n',
  '-1',
  '0',
  '00',
  '99999999999999999999',
  '2147483648',
  '"',
  "'",
  '\\x',
  ' ',
  '\0',
  'POST ',
];

/** The commands in some input, then the error that ended it if there was one. Each chunk is overwritten once read. */
export function decodeChunks(chunks: string[], decoder = new RequestDecoder()): (string[] | string)[] {
  const results: (string[] | string)[] = [];
  try {
    for (const chunk of chunks) {
      const { bytes } = Slice.fromLatin1(`##${chunk}##`);
      decoder.feed(bytes, 2, 2 + chunk.length);
      for (let args = decoder.next(); args; args = decoder.next())
        results.push(args.map((each) => each.latin1()));
      decoder.detach();
      bytes.fill(0);
    }
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    results.push(error.message);
  }
  return results;
}

/** Valid input decodes to what was encoded, and damaged input to the same results however it is cut up. */
export function fuzzDecoder(random: Random): void {
  const some = <Item>(most: number, make: () => Item) => Array.from({ length: 1 + random.below(most) }, make);
  const scrap = () => SCRAPS[random.below(SCRAPS.length)];
  const word = () =>
    some(4, () => (random.below(3) ? String.fromCharCode(random.below(256)) : scrap())).join('');
  const commands = some(4, () => some(random.below(50) ? 4 : 80, word));
  const hex = (text: string) => Buffer.from(text, 'latin1').toString('hex').replace(/../g, '\\x$&');
  const inline = (args: string[]) => `${args.map((each) => `"${hex(each)}"`).join(' ')}\r\n`;
  const array = (args: string[]) =>
    `*${args.length}\r\n${args.map((each) => `$${each.length}\r\n${each}\r\n`).join('')}`;
  let input = commands.map((args) => (random.below(4) ? array(args) : inline(args))).join('');
  const isDamaged = random.below(3) > 0;
  for (let edits = isDamaged ? 1 + random.below(3) : 0; edits > 0; edits--) {
    const at = random.below(input.length);
    input = input.slice(0, at) + scrap() + input.slice(at + random.below(3));
  }
  const cuts = [0, ...some(8, () => random.below(input.length)).sort((a, b) => a - b)];
  const chunks = cuts.map((cut, i) => input.slice(cut, cuts[i + 1]));
  assert.deepEqual(decodeChunks(chunks), isDamaged ? decodeChunks([input]) : commands);
}
