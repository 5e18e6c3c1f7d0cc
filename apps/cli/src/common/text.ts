import { Slice } from '@russet/bytes';

const ESCAPES: Record<string, string> = {
  '\\': '\\\\',
  '"': '\\"',
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
  '\x07': '\\a',
  '\b': '\\b',
};

function escaped(character: string): string {
  return ESCAPES[character] ?? `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;
}

/** The same memory, with Node's text codecs on it. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** In double quotes and ASCII, as redis-cli prints a string and reads it back. */
export function quoted(bytes: Uint8Array): string {
  return `"${Slice.from(bytes)
    .latin1()
    .replace(/[^ -~]|["\\]/g, escaped)}"`;
}

/** Text that cannot steer a terminal: of the control characters, only tabs and line ends remain. */
export function harmless(text: string): string {
  return text.replace(/\r(?!\n)|[^\P{Cc}\t\r\n]/gu, escaped);
}

/** A key as people read it: its own text if all of that can be seen, and otherwise quoted. */
export function displayName(bytes: Uint8Array): string {
  const text = Slice.from(bytes).toString();
  return /^(?![" ])[^\p{C}\p{Zl}\p{Zp}\ufffd]+(?<! )$/u.test(text) ? text : quoted(bytes);
}

export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}

/** Such as `1 key` or `1,200 keys`. */
export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${'KMGT'[power - 1]}iB`;
}

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
