import { createHash } from 'node:crypto';
import type { Slice } from '@russet/bytes';
import { Dict } from '@russet/containers';
import { type RdbRecord, toData } from '@russet/rdb';
import { OutputBatch } from '../common/output';
import { asBuffer, displayName, formatCount } from '../common/text';
import { textOrBase64, toJson } from './json';
import type { Source } from './source';

/** A key or a function library, reduced to what is compared. */
interface Item {
  /** Its database or the word `function`, a space, and its name. */
  id: Uint8Array;
  /** The text of each of `ASPECTS`. */
  aspects: string[];
}

const ASPECTS = ['type', 'value', 'expiry'];

/** 128 bits of SHA-256, so that only the first file's keys stay in memory, and none of its values. */
function digest(parts: string[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${part}\n`);
  return hash.digest().toString('base64url', 0, 16);
}

function idOf(place: string, name: Slice | string): Uint8Array {
  return Buffer.concat([
    Buffer.from(`${place} `),
    typeof name === 'string' ? Buffer.from(name) : name.view(),
  ]);
}

function itemOf(record: RdbRecord, source: Source): Item | undefined {
  if (record.kind === 'function' && !source.isFiltered) {
    const code = record.source.latin1();
    const name = /name=(\S*)/i.exec(code)?.[1] ?? '';
    return { id: idOf('function', name), aspects: ['function', digest([code]), ''] };
  }
  if (record.kind !== 'key' || record.value.isEmpty) return undefined;
  const { type, value } = toData(record.value, textOrBase64);
  // A listpack holds a score of -0 as 0.
  if (type === 'zset') for (const pair of value) pair[1] += 0;
  const parts = Array.isArray(value) ? value.map(toJson) : [toJson(value)];
  if (type === 'set' || type === 'hash') parts.sort();
  return {
    id: idOf(`db${record.db}`, record.key),
    aspects: [type, digest(parts), String(record.expiresAt ?? '')],
  };
}

function describe(id: Uint8Array): string {
  const nameStart = id.indexOf(32) + 1;
  return asBuffer(id).toString('latin1', 0, nameStart) + displayName(id.subarray(nameStart));
}

/** Lists what differs in contents, whatever the encodings, order and versions. Returns whether anything does. */
export async function diff(first: Source, second: Source): Promise<boolean> {
  const unmatched = new Dict();
  await first.read('Reading the first file', (record) => {
    const item = itemOf(record, first);
    if (item) unmatched.set(item.id, item.aspects.join());
  });

  const output = new OutputBatch();
  const counts = { removed: 0, added: 0, changed: 0, same: 0 };
  await second.read('Comparing', (record) => {
    const item = itemOf(record, second);
    if (!item) return;
    const earlier = unmatched.get(item.id);
    if (!earlier) {
      counts.added++;
      return output.add(`+ ${describe(item.id)}\n`);
    }
    unmatched.delete(item.id);
    const before = asBuffer(earlier).toString().split(',');
    const changes = ASPECTS.filter((_, i) => before[i] !== item.aspects[i]);
    counts[changes.length > 0 ? 'changed' : 'same']++;
    return changes.length > 0 ? output.add(`~ ${describe(item.id)} (${changes.join(', ')})\n`) : undefined;
  });

  // Keys are deleted as they are listed, because a scan may meet one twice.
  for (let cursor = 0; unmatched.size > 0; ) {
    const page = unmatched.scan(cursor);
    cursor = page.cursor;
    for (const id of page.keys.filter((key) => unmatched.delete(key))) {
      counts.removed++;
      await output.add(`- ${describe(id)}\n`);
    }
  }
  const summary = Object.entries(counts).map(([name, count]) => `${formatCount(count)} ${name}`);
  await output.add(`${summary.join(', ')}\n`);
  await output.flush();
  return counts.removed + counts.added + counts.changed > 0;
}
