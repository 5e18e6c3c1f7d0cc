import { toLazyData } from '@russet/rdb';
import { encodingName } from '../common/encoding-name';
import { OutputBatch } from '../common/output';
import { JsonWriter, textOrBase64 } from './json-text';
import type { Source } from './source';

/** JSON Lines, one key a line. */
export async function json(source: Source): Promise<void> {
  const output = new OutputBatch();
  /** The start of a long line, which waits outside the JavaScript heap. */
  const pieces: Buffer[] = [];
  const writer = new JsonWriter((piece) => pieces.push(Buffer.from(piece)));
  const addLongLine = async (end: string) => {
    for (const piece of pieces.splice(0)) await output.add(piece);
    await output.add(end);
  };
  try {
    await source.readKeys('Reading', ({ db, key, expiresAt, value }) => {
      const { type, value: contents } = toLazyData(value, textOrBase64);
      const line = {
        db,
        key: textOrBase64(key),
        type,
        encoding: encodingName(value),
        expiresAt,
        value: contents,
      };
      const end = `${writer.write(line)}\n`;
      return pieces.length === 0 ? output.add(end) : addLongLine(end);
    });
  } finally {
    await output.flush();
  }
}
