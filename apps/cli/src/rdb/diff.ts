import { createHash, type Hash, hash } from 'node:crypto';
import type { Slice } from '@russet/bytes';
import { Dict } from '@russet/containers';
import { type KeyRecord, moduleItems, type RdbRecord, type StoredValue, toLazyData } from '@russet/rdb';
import { OutputBatch } from '../common/output';
import { asBuffer, displayName, formatCount } from '../common/text';
import { JsonWriter, textOrBase64 } from './json-text';
import { ModuleValues } from './module-values';
import type { Source } from './source';

/** A key or a function library, reduced to what is compared. */
interface Item {
  /** Its database or the word `function`, a space, and its name. */
  id: Uint8Array;
  /** The text of each of `ASPECTS`. */
  aspects: string[];
}

const ASPECTS = ['type', 'value', 'expiry'];

const DIGEST_BYTES = 16;

/** 128 bits of SHA-256, so that only the first file's keys stay in memory, and none of its values. */
function digest(items: Iterable<unknown>): Buffer {
  let start: Hash | undefined;
  const rest = new JsonWriter((piece) => {
    start = (start ?? createHash('sha256')).update(piece);
  }).write(items);
  return (start?.update(rest).digest() ?? hash('sha256', rest, 'buffer')).subarray(0, DIGEST_BYTES);
}

/** The items are distinct, so none can cancel another. */
function digestInAnyOrder(items: Iterable<unknown>): Buffer {
  const all = Buffer.alloc(DIGEST_BYTES);
  for (const item of items) {
    const one = digest([item]);
    for (let i = 0; i < DIGEST_BYTES; i++) all[i] ^= one[i];
  }
  return all;
}

/** A listpack holds a score of -0 as 0. */
function* withoutNegativeZeros(members: Iterable<[unknown, number]>) {
  for (const [member, score] of members) yield [member, score + 0];
}

/** Its strings may have been compressed in one file only. */
function* savedItems({ module, body }: StoredValue) {
  yield module?.version;
  for (const { kind, value } of moduleItems(body)) yield [kind, kind === 'string' ? value.view() : value];
}

function digestOf(record: KeyRecord, modules: ModuleValues): Buffer {
  const { value } = record;
  if (modules.knows(value)) return modules.contents(record, (contents) => digest([contents]));
  const data = toLazyData(value, textOrBase64);
  switch (data.type) {
    case 'set':
    case 'hash':
      return digestInAnyOrder(data.value);
    case 'zset':
      return digest(withoutNegativeZeros(data.value));
    case 'list':
      return digest(data.value);
    case 'string':
    case 'stream':
    case 'array':
      return digest([data.value]);
    case 'module':
      return digest(savedItems(value));
  }
}

function idOf(place: string, name: Slice | string): Uint8Array {
  return Buffer.concat([
    Buffer.from(`${place} `),
    typeof name === 'string' ? Buffer.from(name) : name.view(),
  ]);
}

function itemOf(record: RdbRecord, source: Source, modules: ModuleValues): Item | undefined {
  if (record.kind === 'function' && !source.isFiltered) {
    const code = record.source.latin1();
    const name = /name=(\S*)/i.exec(code)?.[1] ?? '';
    return { id: idOf('function', name), aspects: ['function', digest([code]).toString('base64url'), ''] };
  }
  if (record.kind !== 'key' || record.value.isEmpty) return undefined;
  return {
    id: idOf(`db${record.db}`, record.key),
    aspects: [
      record.value.module?.name ?? record.value.typeName,
      digestOf(record, modules).toString('base64url'),
      String(record.expiresAt ?? ''),
    ],
  };
}

function describe(id: Uint8Array): string {
  const nameStart = id.indexOf(32) + 1;
  return asBuffer(id).toString('latin1', 0, nameStart) + displayName(id.subarray(nameStart));
}

/** Lists what differs in contents, whatever the encodings, order and versions. Returns whether anything does. */
export async function diff(first: Source, second: Source): Promise<boolean> {
  const unmatched = new Dict();
  const modules = new ModuleValues();
  await first.read('Reading the first file', (record) => {
    const item = itemOf(record, first, modules);
    if (item) unmatched.set(item.id, item.aspects.join());
  });

  const output = new OutputBatch();
  const counts = { removed: 0, added: 0, changed: 0, same: 0 };
  await second.read('Comparing', (record) => {
    const item = itemOf(record, second, modules);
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
