import type { Feature } from '../../catalog/catalog';

export const hyperLogLogs: Feature = { group: 'hyperloglog', commands: [] };
