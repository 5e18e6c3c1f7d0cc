import { Slice } from '@russet/bytes';

const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;

/** Settings hold one byte per character; paths and messages need real text. */
export function nativeText(setting: string): string {
  return Slice.fromLatin1(setting).toString();
}

export function settingText(text: string): string {
  return Slice.from(text).latin1();
}

/** Of a manifest or a config file, with one character per byte. */
export function splitLines(text: string): string[] {
  return text.replace(BYTE_ORDER_MARK, '').split(/\r\n?|\n/);
}

/** A word as `splitArguments` would read it back. */
export function quoteWord(word: string): string {
  if (/^[!#-&(-[\]-~]+$/.test(word)) return word;
  const escaped = word.replace(
    /[^ !#-[\]-~]/g,
    (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
  return `"${escaped}"`;
}
