import { Slice } from '@russet/bytes';
import { splitArguments } from '@russet/resp';
import { asBuffer } from '../common/text';

export interface TypedLine {
  /** From a leading number, as in `5 INCR n`. */
  times: number;
  command: Uint8Array[];
  /** The command as text. */
  words: string[];
}

/** Undefined if the quotes do not balance. */
function splitLine(line: string | Uint8Array): Uint8Array[] | undefined {
  return splitArguments(Slice.from(line))?.map((argument) => argument.view());
}

/** One word, with its quotes and escapes read. */
export function unquote(word: string): Uint8Array {
  const parts = splitLine(word);
  if (parts?.length !== 1) throw new Error(`Invalid quoted string: ${word}`);
  return parts[0];
}

/** Some editors put one at the start of a file. */
export function withoutByteOrderMark(text: Buffer): Buffer {
  return text.toString('hex', 0, 3) === 'efbbbf' ? text.subarray(3) : text;
}

export function parseLine(line: string | Uint8Array): TypedLine | undefined {
  const command = splitLine(line);
  if (!command) return undefined;
  const words = command.map((argument) => asBuffer(argument).toString());
  if (words.length < 2 || !/^[1-9]\d*$/.test(words[0])) return { times: 1, command, words };
  return { times: Number(words[0]), command: command.slice(1), words: words.slice(1) };
}

export function isExit({ words }: TypedLine): boolean {
  return /^(quit|exit)$/i.test(words[0]);
}
