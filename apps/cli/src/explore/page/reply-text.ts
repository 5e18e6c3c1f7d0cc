import { Slice } from '@russet/bytes';
import type { Frame } from '@russet/resp';
import { quoted } from '../../common/text';
import { readable, terminalPieces } from '../../shell/format';

const PIECE_BYTES = 16 * 1024;

const escaped = (bytes: Uint8Array) => quoted(bytes).slice(1, -1);

/** As redis-cli quotes a string, except that visible UTF-8 stays as it is. The prompt reads either back. */
function* quotedText(bytes: Uint8Array): Generator<string> {
  yield '"';
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = start + PIECE_BYTES;
    // On to the end of a character.
    for (let left = 3; left > 0 && (bytes[end] & 0xc0) === 0x80; left--) end++;
    const piece = bytes.subarray(start, end);
    const text = Slice.from(piece).toString();
    yield text.includes('\ufffd')
      ? escaped(piece)
      : text.replace(/["\\\p{C}\p{Zl}\p{Zp}]+/gu, (hidden) => escaped(Slice.from(hidden).view()));
  }
  yield '"';
}

/** What redis-cli would print for a command's frames, in pieces of bounded size. */
export function* replyText(frames: Frame[], isReport: boolean): Generator<string> {
  if (frames.length === 0) yield '(no reply)';
  for (const [index, frame] of frames.entries()) {
    if (index > 0) yield '\n';
    if (isReport && (frame.type === 'bulk' || frame.type === 'verbatim'))
      yield readable(frame.bytes).replaceAll('\r\n', '\n').trimEnd();
    else yield* terminalPieces(frame, quotedText);
  }
}
