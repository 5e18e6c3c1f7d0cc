import type { Feature } from '../catalog/catalog';
import { arrays } from './array';
import { bitmaps } from './bitmap';
import { connection } from './connection';
import { generic } from './generic';
import { geo } from './geo';
import { hashes } from './hash';
import { hyperLogLogs } from './hyperloglog';
import { lists } from './list';
import { pubsub } from './pubsub';
import { dumps } from './rdb/commands';
import { scripting } from './scripting';
import { serverFeatures } from './server';
import { sets } from './set';
import { sorting } from './sort';
import { sortedSets } from './sorted-set';
import { streams } from './stream';
import { strings } from './string';
import { tracking } from './tracking';
import { transactions } from './transactions';

/** Everything that an engine can do without a server around it. */
export const ENGINE_FEATURES: readonly Feature[] = [
  strings,
  bitmaps,
  hyperLogLogs,
  hashes,
  lists,
  sets,
  sortedSets,
  geo,
  streams,
  arrays,
  generic,
  sorting,
  dumps,
  transactions,
  scripting,
  pubsub,
  connection,
  tracking,
  ...serverFeatures,
];
