import type { Options } from 'tsup';

export const keepNotices: NonNullable<Options['esbuildPlugins']>[number];
