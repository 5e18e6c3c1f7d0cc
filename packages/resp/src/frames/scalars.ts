import { parseInt64, type Slice } from '@russet/bytes';
import { type Frame, FrameError } from './frame';

const DOUBLE = /^[+-]?(inf|nan|\d+(\.\d*)?(e[+-]?\d+)?)$/i;
const BIG_NUMBER = /^[+-]?\d+$/;
const COLON = 58;

/** The value of a type that fits on its header line. */
export function lineFrame(marker: string, line: Slice): Frame {
  switch (marker) {
    case '+':
      return { type: 'status', bytes: line.toBytes() };
    case '-':
      return { type: 'error', bytes: line.toBytes() };
    case ':':
      return { type: 'integer', value: parseInt64(line) ?? malformed('integer') };
    case ',':
      return doubleFrame(line.latin1());
    case '(':
      return {
        type: 'bignumber',
        value: BigInt(BIG_NUMBER.exec(line.latin1())?.[0] ?? malformed('big number')),
      };
    case '#':
      return line.is('t') || line.is('f') ? { type: 'boolean', value: line.is('t') } : malformed('boolean');
    default:
      return line.length === 0 ? { type: 'null' } : malformed('null');
  }
}

/** The value of a type whose bytes follow a stated length. */
export function blobFrame(marker: string, bytes: Uint8Array): Frame {
  if (marker !== '=') return { type: marker === '$' ? 'bulk' : 'error', bytes };
  if (bytes[3] !== COLON) malformed('verbatim string');
  return { type: 'verbatim', format: String.fromCharCode(...bytes.subarray(0, 3)), bytes: bytes.subarray(4) };
}

function doubleFrame(text: string): Frame {
  if (!DOUBLE.test(text)) malformed('double');
  return { type: 'double', value: Number(text.replace(/inf/i, 'Infinity')), text };
}

export function malformed(what: string): never {
  throw new FrameError(`Protocol error: malformed ${what}`);
}
