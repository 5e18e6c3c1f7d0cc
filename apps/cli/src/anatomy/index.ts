import type { Slice } from '@russet/bytes';
import type { ReadonlyEntry, Types } from '@russet/keyspace/host';
import type { StoredValue } from '@russet/rdb';
import { encodingName } from '../common/encoding-name';
import { displayName } from '../common/text';
import { ARRAYS } from './array';
import { T_DIGESTS } from './centroids';
import { HASHES, SETS, SORTED_SETS } from './collections';
import { timeText } from './fields';
import { BLOOM_FILTERS, CUCKOO_FILTERS } from './filters';
import { COUNT_MIN_SKETCHES, TOP_K_LISTS } from './frequencies';
import { OUTLOOKS } from './headroom';
import { JSON_DOCUMENTS } from './json';
import { LISTS } from './list';
import type { Anatomy, Dissection, View } from './model';
import { ANY_MODULE } from './module';
import type { Anatomist, Occasion, Specimen } from './specimen';
import { STREAMS } from './stream';
import { STRINGS } from './strings';
import { TIME_SERIES } from './time-series';
import { VECTOR_SETS } from './vector-set';

// biome-ignore format: one a line
const ANATOMISTS: Anatomist[] = [
  STRINGS,
  LISTS,
  HASHES,
  SETS,
  SORTED_SETS,
  STREAMS,
  TIME_SERIES,
  ARRAYS,
  JSON_DOCUMENTS,
  BLOOM_FILTERS,
  CUCKOO_FILTERS,
  COUNT_MIN_SKETCHES,
  TOP_K_LISTS,
  T_DIGESTS,
  VECTOR_SETS,
];

/** A key and its value, ready to be taken apart. */
export interface Subject extends Pick<Anatomy, 'key' | 'type' | 'encoding'> {
  /** What is known of the key, whatever its type. */
  facts: Dissection['facts'];
  specimen: Specimen;
}

const anatomistOf = (type: string) => ANATOMISTS.find((each) => each.type === type) ?? ANY_MODULE;

/** It is valid for as long as the entry is. */
export function liveSubject(entry: ReadonlyEntry, types: Types): Subject {
  const definition = types.of(entry);
  const facts: Subject['facts'] = { 'bytes of memory': entry.memoryUsage() };
  if (entry.deadline !== undefined) facts.expires = timeText(Number(entry.deadline));
  return {
    key: displayName(entry.key().view()),
    type: definition.name,
    encoding: definition.encodingName(entry),
    facts,
    specimen: anatomistOf(definition.name).live(entry),
  };
}

/** A server knows the `encoding` better than its dump does. */
export function storedSubject(key: Slice, value: StoredValue, encoding = encodingName(value)): Subject {
  const type = value.module?.name ?? value.typeName;
  const specimen = anatomistOf(type).stored(value, encoding);
  return { key: displayName(key.view()), type, encoding, facts: {}, specimen };
}

export function anatomyOf({ specimen, facts, ...names }: Subject, view: View, occasion: Occasion): Anatomy {
  const dissection = specimen.dissect(view, occasion);
  const outlook = OUTLOOKS[names.encoding];
  return { ...names, outlook, ...dissection, facts: { ...dissection.facts, ...facts } };
}
