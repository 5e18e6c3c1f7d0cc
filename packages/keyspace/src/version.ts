/** The Redis whose replies and bytes Russet gives. Clients choose their features by it. */
export const REDIS_VERSION = '8.8.0';
