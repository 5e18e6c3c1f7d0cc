import type { Feature } from '../../catalog/catalog';

export const sorting: Feature = { group: 'generic', commands: [] };
