// The key and the listpack of one node of a stream.
import { listpackFirst, listpackInteger, listpackNext, type Slice } from '@russet/bytes/internals';
import {
  describeStreamNode,
  type StreamElementRole,
  type StreamId,
  type StreamNodeDescription,
} from '@russet/containers/internals';
import { firstDifference } from './changes';
import { data, FieldCutter, NEW, shown } from './fields';
import type { Block, Field, Meaning, Page, Role } from './model';
import { Packed } from './packed';

export interface NodeBytes {
  masterId: StreamId;
  listpack: Slice;
  /** The position of its first entry. */
  first: number;
}

const MEANINGS: Record<StreamElementRole, [name: string, role: Role, note?: string]> = {
  'live count': ['count', 'control', 'live entries in this node'],
  'deleted count': ['deleted', 'control', 'entries flagged as deleted'],
  'master field count': ['num-fields', 'control', 'field names that the entries can share'],
  'master field': ['master field', 'name'],
  'master end': ['end', 'control', 'closes the master entry'],
  flags: ['flags', 'control'],
  'ms delta': ['ms delta', 'number'],
  'seq delta': ['seq delta', 'number'],
  'field count': ['num-fields', 'control', "its fields are not the master's"],
  field: ['field', 'name'],
  value: ['value', 'value'],
  'element count': ['lp-count', 'control', 'elements to step back to the flags'],
};

/** A node opens with its numbers of live and of deleted entries. */
export function countsOf({ bytes, start }: Slice) {
  const first = listpackFirst(bytes, start);
  const deletedCount = Number(listpackInteger(bytes, start, listpackNext(bytes, start, first)));
  return { count: Number(listpackInteger(bytes, start, first)) + deletedCount, deletedCount };
}

export function keyFields(masterId: StreamId, isNew: boolean): Field[] {
  const cutter = new FieldCutter(masterId.writeRaw(), undefined, isNew ? NEW.bytes : undefined);
  const layout = [data(8, 'u64 big-endian, so that byte order is ID order')];
  return (['ms', 'seq'] as const).map((name, i) =>
    cutter.cut(i * 8, layout, { name, role: 'number', group: 'key', value: `${masterId[name]}` }),
  );
}

/** The meaning of each element of a node, in order. */
function meaningsOf(
  { ms, seq, elements, entries }: StreamNodeDescription,
  packed: Packed,
  first: number,
  clip: number,
): Meaning[] {
  const textAt = (index: number) => shown(packed.elements[index].value, clip);
  const masterFields = elements.flatMap(({ role }, index) => (role === 'master field' ? textAt(index) : []));
  let flagsAt = 0;
  return elements.map(({ role: part, entry, value }, index) => {
    const [name, role, note] = MEANINGS[part];
    if (entry < 0) return { name, role, note, group: 'master entry' };
    const { id, deleted, sameFields } = entries[entry];
    const [entryMs, entrySeq] = id.split('-');
    if (part === 'flags') flagsAt = index;
    const sum = value.startsWith('-') ? `- ${value.slice(1)}` : `+ ${value}`;
    const notes: Partial<Record<StreamElementRole, string>> = {
      flags: [deleted && 'deleted', sameFields ? 'same fields as the master' : 'own fields']
        .filter(Boolean)
        .join(', '),
      'ms delta': `${ms} ${sum} = ${entryMs}`,
      'seq delta': `${seq} ${sum} = ${entrySeq}`,
      // The values of a same-fields entry follow its flags and its two deltas.
      value: `of ${sameFields ? masterFields[index - flagsAt - 3] : textAt(index - 1)}`,
    };
    return {
      name,
      role,
      note: notes[part] ?? note,
      group: deleted ? `${id} (deleted)` : id,
      at: first + entry,
    };
  });
}

const unpack = (bytes: Uint8Array) => (bytes.length > 0 ? new Packed('listpack', bytes) : undefined);

/** `before` is empty for a new node. Elements are only appended or edited in place, so each keeps its index. */
export function nodeBlock(
  { masterId, listpack, first }: NodeBytes,
  share: Page,
  clip: number,
  before?: Uint8Array,
): Block {
  const node = describeStreamNode(masterId, listpack.view());
  const packed = new Packed('listpack', listpack.view());
  const meanings = meaningsOf(node, packed, first, clip);
  const meaningOf = (index: number) => {
    const { entry } = node.elements[index];
    return entry < 0 || (entry >= share.from && entry < share.from + share.count)
      ? meanings[index]
      : undefined;
  };
  const block = before && unpack(before);
  return packed.block(clip, meaningOf, before && { block, originOf: (index) => block?.elements[index] });
}

/** The position of the last entry of a node that is new or newly deleted. */
export function lastChangeIn({ masterId, listpack, first }: NodeBytes, before: Uint8Array): number {
  const { elements } = describeStreamNode(masterId, listpack.view());
  const old = unpack(before)?.elements ?? [];
  const now = new Packed('listpack', listpack.view()).elements;
  const index = now.findLastIndex(
    ({ value }, i) => !old[i] || firstDifference(old[i].value, value) !== undefined,
  );
  return first + Math.max(0, elements[index]?.entry ?? 0);
}
