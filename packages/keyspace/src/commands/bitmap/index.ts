import type { Feature } from '../../catalog/catalog';

export const bitmaps: Feature = { group: 'bitmap', commands: [] };
