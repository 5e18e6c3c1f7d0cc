/*
 * A rule's two series name each other by key. It holds only while both do, in one database, so whatever takes
 * either away ends the rule with no work at that moment. The name that is left is dropped when it is next in the way.
 */

import { Slice } from '@russet/bytes/internals';
import type { ExtensionType, Keys } from '@russet/keyspace';
import type { Sample } from '../chunks/chunk';
import type { Rule } from '../rule';
import type { StoredSeries } from './stored-series';

export type SeriesType = ExtensionType<StoredSeries, StoredSeries>;

/** The series at a key, if there is one. */
export type Finder = (key: string) => StoredSeries | undefined;

export function finderIn(keys: Pick<Keys, 'find'>, type: SeriesType): Finder {
  return (key) => keys.find(Slice.fromLatin1(key), type);
}

/** For a change. It deletes a key that has expired, since a replica would otherwise still find that. */
export function expiringFinderIn(keys: Keys, type: SeriesType): Finder {
  return (name) => {
    const key = Slice.fromLatin1(name);
    return keys.typeOf(key) === undefined ? undefined : keys.find(key, type);
  };
}

export function liveRules({ rules, key }: Pick<StoredSeries, 'rules' | 'key'>, find: Finder): Rule<string>[] {
  return rules.filter(({ target }) => find(target)?.source === key);
}

/** The rule of which this series is the target. */
export function ruleInto(
  { source, key }: Pick<StoredSeries, 'source' | 'key'>,
  find: Finder,
): Rule<string> | undefined {
  return source === undefined ? undefined : find(source)?.rules.find(({ target }) => target === key);
}

/** The open bucket of the rule of which this series is the target. */
export function latestOf(series: StoredSeries, find: Finder): Sample | undefined {
  return ruleInto(series, find)?.latest;
}

/** Tells the other end of each rule that `series`, which was at `oldKey`, has a new key. */
export function followRename(series: StoredSeries, oldKey: string, keys: Keys, type: SeriesType): void {
  const find = expiringFinderIn(keys, type);
  const write = (key: string) => keys.write(Slice.fromLatin1(key), type) as StoredSeries;
  const { key, source, rules } = series;
  const before = { key: oldKey, source, rules };
  const rule = ruleInto(before, find);
  series.rules = liveRules(before, find);
  for (const { target } of series.rules) write(target).source = key;
  if (source === undefined || rule === undefined) {
    series.source = undefined;
    return;
  }
  const origin = write(source);
  origin.rules = origin.rules.filter(({ target }) => target !== key);
  rule.target = key;
}
