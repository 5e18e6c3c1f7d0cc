import type { Feature } from '../../catalog/catalog';

export const sets: Feature = { group: 'set', commands: [] };
