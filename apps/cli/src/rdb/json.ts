import { isUtf8 } from 'node:buffer';
import type { Slice } from '@russet/bytes';
import { toData } from '@russet/rdb';
import { encodingName } from '../common/encoding-name';
import { OutputBatch } from '../common/output';
import { asBuffer } from '../common/text';
import type { Source } from './source';

/** `JSON.stringify` lets these through, and a terminal may obey them. */
const UNESCAPED_CONTROLS = /[\x7f-\x9f]/g;
const escapeControl = (character: string) => `\\u00${character.charCodeAt(0).toString(16)}`;

/** Text if the bytes are UTF-8, so that nothing is lost either way. */
export function textOrBase64(slice: Slice): string | { base64: string } {
  const bytes = asBuffer(slice.view());
  return isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString('base64') };
}

/** As `JSON.stringify`, but keeps the numbers that it cannot: those beyond a double become strings. */
export function toJson(data: unknown): string {
  if (typeof data === 'string') return JSON.stringify(data).replace(UNESCAPED_CONTROLS, escapeControl);
  if (typeof data === 'bigint') return `"${data}"`;
  if (typeof data === 'number') {
    if (!Number.isFinite(data)) return data > 0 ? '"inf"' : '"-inf"';
    return Object.is(data, -0) ? '-0.0' : String(data);
  }
  if (Array.isArray(data)) return `[${data.map(toJson)}]`;
  if (typeof data !== 'object' || data === null) return String(data ?? null);
  return `{${Object.entries(data).map(([name, value]) => `"${name}":${toJson(value)}`)}}`;
}

/** JSON Lines, one key a line. */
export async function json(source: Source): Promise<void> {
  const output = new OutputBatch();
  try {
    await source.readKeys('Reading', ({ db, key, expiresAt, value }) => {
      const { type, value: contents } = toData(value, textOrBase64);
      const line = {
        db,
        key: textOrBase64(key),
        type,
        encoding: encodingName(value),
        expiresAt,
        value: contents,
      };
      return output.add(`${toJson(line)}\n`);
    });
  } finally {
    await output.flush();
  }
}
