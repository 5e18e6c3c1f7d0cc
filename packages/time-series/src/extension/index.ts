import type { Extension } from '@russet/keyspace';
import { add, decrby, incrby, madd } from './adding';
import { alter, create, createRule, del, deleteRule } from './managing';
import { get, info, range, revrange } from './reading';
import { mget, mrange, mrevrange, queryIndex } from './searching';
import { SETTINGS } from './settings';
import { SERIES } from './type';

export { SERIES, type StoredSeriesDescription } from './type';

/** The TS.* commands, as Redis's module `timeseries` has them. */
export const timeSeries: Extension = {
  name: 'timeseries',
  version: 80800,
  types: [SERIES],
  settings: SETTINGS,
  commands: [
    create,
    alter,
    add,
    madd,
    incrby,
    decrby,
    del,
    createRule,
    deleteRule,
    get,
    range,
    revrange,
    info,
    mget,
    mrange,
    mrevrange,
    queryIndex,
  ],
};
