import { json } from '@russet/json/extension';
import { bundling } from '@russet/keyspace/host';
import { probabilistic } from '@russet/probabilistic/extension';
import { timeSeries } from '@russet/time-series/extension';
import { vectorSet } from '@russet/vector-set/extension';

/** Adds the types that come with Redis 8 to an engine's options. */
export const withModules = /* @__PURE__ */ bundling([json, probabilistic, timeSeries, vectorSet]);
