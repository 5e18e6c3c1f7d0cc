import { Slice } from '@russet/bytes';
import type { Frame } from '@russet/resp';
import { harmless, quoted } from '../common/text';

// Each format is redis-cli's, byte for byte. Those that pass bytes through build strings of one byte per character.

export interface OutputStyle {
  format: 'terminal' | 'raw' | 'csv' | 'json' | 'quoted-json';
  /** Between the items of a raw reply, and after it. */
  delimiter: string;
  replyDelimiter: string;
}

type Aggregate = Extract<Frame, { items: Frame[] }>;
type Scalar = Exclude<Frame, Aggregate>;

const REPORTS =
  /^(info|lolwut|client (list|info)|cluster (nodes|info)|memory (doctor|malloc-stats)|latency (doctor|graph)|debug (htstats|htstats-key))( |$)/i;

/** Whether a command's reply is a page of text, such as INFO's, which is shown as such in every format. */
export function givesReport(words: unknown[]): boolean {
  return REPORTS.test(words.slice(0, 2).join(' '));
}

export function formatReply(frame: Frame, style: OutputStyle, isReport = false): Uint8Array {
  const latin1 = (text: string) => Buffer.from(text, 'latin1');
  if (isReport && (frame.type === 'bulk' || frame.type === 'verbatim')) {
    return style.format === 'terminal' ? Buffer.from(readable(frame.bytes)) : frame.bytes;
  }
  switch (style.format) {
    case 'terminal':
      return Buffer.from(`${forTerminal(frame)}\n`);
    case 'raw':
      return latin1(asRaw(frame, style.delimiter) + style.replyDelimiter);
    case 'csv':
      return latin1(`${asCsv(frame)}\n`);
    case 'json':
      return latin1(`${asJson(frame, (bytes) => Slice.from(bytes).latin1())}\n`);
    case 'quoted-json':
      return latin1(`${asJson(frame, (bytes) => quoted(bytes).slice(1, -1))}\n`);
  }
}

/** A scalar's bytes or digits. Null is empty. */
export function textOf(frame: Frame): string {
  if ('bytes' in frame) return Slice.from(frame.bytes).latin1();
  if ('text' in frame) return frame.text;
  return 'value' in frame ? String(frame.value) : '';
}

/** A map's entries, whether it came as a RESP3 map or as a flat array. */
export function pairsOf(frame: Frame): [Frame, Frame][] {
  const items = itemsOf(frame);
  return Array.from({ length: items.length >> 1 }, (_, i) => [items[2 * i], items[2 * i + 1]]);
}

export function itemsOf(frame: Frame | undefined): Frame[] {
  return frame && 'items' in frame ? frame.items : [];
}

export function readable(bytes: Uint8Array): string {
  return harmless(Slice.from(bytes).toString());
}

const LABELS: Record<string, string> = { integer: 'integer', double: 'double', bignumber: 'big number' };

function scalarForTerminal(frame: Scalar): string {
  switch (frame.type) {
    case 'status':
    case 'verbatim':
      return readable(frame.bytes);
    case 'error':
      return `(error) ${readable(frame.bytes)}`;
    case 'null':
      return '(nil)';
    case 'boolean':
      return `(${frame.value})`;
    default:
      return `(${LABELS[frame.type]}) ${textOf(frame)}`;
  }
}

const NUMBER_MARKS = { array: ')', push: ')', set: '~', map: '#' };

export function forTerminal(frame: Frame): string {
  return [...terminalPieces(frame, (bytes) => [quoted(bytes)])].join('');
}

/** The text of a reply, made only as it is asked for. `quote` spells each bulk string. */
export function* terminalPieces(
  frame: Frame,
  quote: (bytes: Uint8Array) => Iterable<string>,
  indent = '',
): Generator<string> {
  if (frame.type === 'bulk') return yield* quote(frame.bytes);
  if (!('items' in frame)) return yield scalarForTerminal(frame);
  const { type, items } = frame;
  if (items.length === 0) return yield `(empty ${type === 'map' ? 'hash' : type})`;
  const rowLength = type === 'map' ? 2 : 1;
  const width = String(items.length / rowLength).length;
  const inner = indent + ' '.repeat(width + 2);
  for (let i = 0; i < items.length; i += rowLength) {
    yield `${i > 0 ? `\n${indent}` : ''}${String(i / rowLength + 1).padStart(width)}${NUMBER_MARKS[type]} `;
    yield* terminalPieces(items[i], quote, inner);
    if (type !== 'map') continue;
    yield ` => ${spansLines(items[i + 1]) ? `\n${inner}` : ''}`;
    yield* terminalPieces(items[i + 1], quote, inner);
  }
}

function spansLines(frame: Frame): boolean {
  const items = itemsOf(frame);
  const rowLength = frame.type === 'map' ? 2 : 1;
  return items.length > rowLength || (items.length > 0 && spansLines(items[rowLength - 1]));
}

function asRaw(frame: Frame, delimiter: string): string {
  const inner = (item: Frame) => asRaw(item, delimiter);
  if (frame.type === 'map')
    return pairsOf(frame)
      .map((pair) => pair.map(inner).join(' '))
      .join(delimiter);
  if ('items' in frame) return frame.items.map(inner).join(delimiter);
  if (frame.type === 'boolean') return `(${frame.value})`;
  return frame.type === 'error' ? `${textOf(frame)}\n` : textOf(frame);
}

function asCsv(frame: Frame): string {
  if ('items' in frame) return frame.items.map(asCsv).join(',');
  if ('bytes' in frame) return (frame.type === 'error' ? 'ERROR,' : '') + quoted(frame.bytes);
  return frame.type === 'null' ? 'NULL' : textOf(frame);
}

function asJson(frame: Frame, spell: (bytes: Uint8Array) => string): string {
  const inner = (item: Frame) => asJson(item, spell);
  if (frame.type === 'map') {
    const name = (key: Frame) => JSON.stringify('bytes' in key ? spell(key.bytes) : inner(key));
    return `{${pairsOf(frame).map(([key, value]) => `${name(key)}:${inner(value)}`)}}`;
  }
  if ('items' in frame) return `[${frame.items.map(inner)}]`;
  if ('bytes' in frame) return (frame.type === 'error' ? 'error:' : '') + JSON.stringify(spell(frame.bytes));
  return frame.type === 'null' ? 'null' : textOf(frame);
}
