// The extensions that `russet` has by default, for an engine of `russet/keyspace` or an older `redis-version`.

export { json } from '@russet/json/extension';
export { probabilistic } from '@russet/probabilistic/extension';
export { timeSeries } from '@russet/time-series/extension';
export { vectorSet } from '@russet/vector-set/extension';
