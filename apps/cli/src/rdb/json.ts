import { toLazyData } from '@russet/rdb';
import { encodingName } from '../common/encoding-name';
import { OutputBatch } from '../common/output';
import { JsonWriter, textOrBase64 } from './json-text';
import { ModuleValues } from './module-values';
import type { Source } from './source';

/** JSON Lines, one key a line. */
export async function json(source: Source): Promise<void> {
  const output = new OutputBatch();
  const modules = new ModuleValues();
  /** The start of a long line, which waits outside the JavaScript heap. */
  const pieces: Buffer[] = [];
  const writer = new JsonWriter((piece) => pieces.push(Buffer.from(piece)));
  const addLongLine = async (end: string) => {
    for (const piece of pieces.splice(0)) await output.add(piece);
    await output.add(end);
  };
  try {
    await source.readKeys('Reading', (record) => {
      const { db, key, expiresAt, value } = record;
      const write = (data: unknown) =>
        writer.write({
          db,
          key: textOrBase64(key),
          type: value.typeName,
          encoding: encodingName(value),
          expiresAt,
          value: data,
        });
      const rest = modules.knows(value)
        ? modules.contents(record, (contents) => write({ ...value.module, contents }))
        : write(toLazyData(value, textOrBase64).value);
      const end = `${rest}\n`;
      return pieces.length === 0 ? output.add(end) : addLongLine(end);
    });
  } finally {
    await output.flush();
  }
}
