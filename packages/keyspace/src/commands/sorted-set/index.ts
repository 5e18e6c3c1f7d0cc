import type { Feature } from '../../catalog/catalog';

export const sortedSets: Feature = { group: 'sorted-set', commands: [] };
