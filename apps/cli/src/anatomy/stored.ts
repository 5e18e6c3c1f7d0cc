// A value as a file or DUMP has it.
import { formatDouble, listpackCount, Slice } from '@russet/bytes/internals';
import { NO_DEADLINE, type Stream } from '@russet/containers';
import { arrayElements, RdbType, StoredCursor, type StoredValue, toCell } from '@russet/rdb';
import { encodingName } from '../common/encoding-name';
import { displayName } from '../common/text';
import {
  type CollectionType,
  dissectPacked,
  dissectQuicklist,
  type ListPart,
  placesOf,
  timeText,
  UNITS,
} from './collections';
import { onPage, pageOf, shown } from './fields';
import { OUTLOOKS, type Thresholds } from './headroom';
import type { Anatomy, Dissection, Item, View } from './model';
import { dissectStream } from './stream';
import { dissectString } from './strings';

/** Redis 7 wrote a few backlens a byte longer, and only the modern form can be walked. */
function bytesOf(value: StoredValue, index: number): Uint8Array {
  const part = value.partFormat(index) === 'listpack' ? value.modernPart(index) : value.part(index);
  return Slice.from(part.view()).bytes;
}

function* listParts(value: StoredValue): Generator<ListPart> {
  for (let index = 0; index < value.partCount; index++) {
    const format = value.partFormat(index);
    const { bytes, start } = value.modernPart(index);
    const contents = bytesOf(value, index);
    yield {
      format,
      count: format === 'plain' ? 1 : listpackCount(bytes, start),
      size: contents.length,
      isCompressed: value.isPartCompressed(index),
      read: () => contents,
    };
  }
}

function dissectItems(value: StoredValue, type: CollectionType, view: View): Dissection {
  const page = pageOf(view, value.length, UNITS[type]);
  const items: Item[] = [];
  const scored = [];
  const cursor = new StoredCursor().open(value);
  for (let index = 0; index < page.from + page.count && cursor.next(); index++) {
    if (index < page.from) continue;
    const item: Item = { name: shown(cursor.member.view(), view.clip) };
    if (type === 'hash') item.value = shown(cursor.value.view(), view.clip);
    if (cursor.deadline !== NO_DEADLINE) item.note = `expires ${timeText(cursor.deadline)}`;
    if (type === 'zset') {
      item.value = formatDouble(cursor.score);
      scored.push({ member: item.name, score: cursor.score });
    }
    items.push(item);
  }
  const facts = { [page.unit]: page.total };
  return { facts, headroom: [], page, structure: { kind: 'items', items }, places: placesOf(scored) };
}

function dissectOpaque(value: StoredValue, view: View): Dissection {
  const { array, length } = value;
  if (!array)
    return {
      facts: { bytes: length },
      headroom: [],
      page: pageOf(view, 0, ''),
      structure: { kind: 'opaque' },
    };
  const page = pageOf(view, length, 'elements');
  const items = onPage([...arrayElements(value)], page).map(([at, text]) => ({
    name: `[${at}]`,
    value: shown(text.view(), view.clip),
  }));
  return { facts: { elements: page.total }, headroom: [], page, structure: { kind: 'items', items } };
}

function dissectCollection(
  value: StoredValue,
  type: CollectionType,
  encoding: string,
  view: View,
  limits: Thresholds,
): Dissection {
  const { format, hasDeadlines } = value;
  if (format === 'plain' || value.templateFields || value.isEmpty) return dissectItems(value, type, view);
  const hasNodes = value.type === RdbType.ListQuicklist || value.type === RdbType.ListZiplists;
  if (hasNodes && encoding !== 'listpack') return dissectQuicklist(() => listParts(value), view, limits);
  return dissectPacked({ type, format, bytes: bytesOf(value, 0), hasDeadlines }, view, limits);
}

function dissect(value: StoredValue, encoding: string, view: View, limits: Thresholds): Dissection {
  const type = value.typeName;
  switch (type) {
    case 'string':
      return dissectString(bytesOf(value, 0), view, limits);
    case 'hash':
    case 'list':
    case 'set':
    case 'zset':
      return dissectCollection(value, type, encoding, view, limits);
    case 'stream':
      return dissectStream(toCell(value).object as Stream, view, limits);
    case 'array':
    case 'module':
      return dissectOpaque(value, view);
  }
}

/** A server knows the `encoding` better than its dump does. */
export function storedAnatomy(
  key: Uint8Array,
  value: StoredValue,
  view: View,
  limits: Thresholds,
  encoding = encodingName(value),
): Anatomy {
  const dissection = dissect(value, encoding, view, limits);
  return {
    key: displayName(key),
    type: value.typeName,
    encoding,
    outlook: OUTLOOKS[encoding],
    ...dissection,
  };
}
