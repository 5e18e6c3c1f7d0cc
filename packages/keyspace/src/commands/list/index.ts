import type { Feature } from '../../catalog/catalog';

export const lists: Feature = { group: 'list', commands: [] };
