import type { Feature } from '../../catalog/catalog';

export const streams: Feature = { group: 'stream', commands: [] };
