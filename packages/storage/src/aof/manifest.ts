import { Slice } from '@russet/bytes';
import { splitArguments } from '@russet/resp';
import { nativeText, quoteWord, settingText, splitLines } from '../config/text';

/**
 * One line of a manifest. The data is the base, then the increments in order; history is not loaded.
 *
 *     file appendonly.aof.2.base.rdb seq 2 type b
 *     file appendonly.aof.2.incr.aof seq 2 type i
 */
export interface Part {
  name: string;
  sequence: number;
  type: 'b' | 'i' | 'h';
}

/** The text has one character per byte. */
export function parseManifest(text: string): Part[] {
  const parts: Part[] = [];
  for (const [index, line] of splitLines(text).entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const part = parseLine(line);
    const fault =
      part === undefined ? 'it is not "file NAME seq NUMBER type b|i|h"' : conflictOf(part, parts);
    if (part === undefined || fault !== undefined) throw new Error(`line ${index + 1} is invalid: ${fault}`);
    parts.push(part);
  }
  if (parts.length === 0) throw new Error('it lists no file');
  return parts;
}

export function formatManifest(parts: Part[]): string {
  return parts
    .map(({ name, sequence, type }) => `file ${quoteWord(settingText(name))} seq ${sequence} type ${type}\n`)
    .join('');
}

function parseLine(line: string): Part | undefined {
  const words = splitArguments(Slice.fromLatin1(line))?.map((word) => word.latin1()) ?? [];
  const fields = new Map<string, string>();
  for (let i = 0; i + 1 < words.length; i += 2) fields.set(words[i].toLowerCase(), words[i + 1]);
  const [name = '', sequence = '', type] = ['file', 'seq', 'type'].map((key) => fields.get(key));
  if (words.length !== 2 * fields.size || name === '' || !/^\d{1,15}$/.test(sequence)) return undefined;
  if (type !== 'b' && type !== 'i' && type !== 'h') return undefined;
  return { name: nativeText(name), sequence: Number(sequence), type };
}

function conflictOf({ name, sequence, type }: Part, earlier: Part[]): string | undefined {
  const previous = earlier.filter((part) => part.type === type).at(-1);
  if (/^\.\.?$|[/\\]/.test(name)) return 'the name is a path';
  if (earlier.some((part) => part.name === name)) return 'the file is listed twice';
  if (type === 'b' && previous !== undefined) return 'there is a base already';
  if (type === 'i' && previous !== undefined && previous.sequence >= sequence)
    return 'the increments are out of order';
  return undefined;
}
