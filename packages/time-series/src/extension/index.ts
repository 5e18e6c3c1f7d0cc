import type { Extension } from '@russet/keyspace';

export const timeSeries: Extension = { name: 'timeseries' };
