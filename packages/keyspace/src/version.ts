/** A release of Redis. */
export type Version = `${number}.${number}.${number}`;

/** The Redis whose replies and bytes Russet gives. Clients choose their features by it. */
export const REDIS_VERSION: Version = '8.8.0';

/** The newest Redis that Russet has commands of. They are on offer unless `redis-version` names an older one. */
export const NEWEST_VERSION: Version = '8.10.0';

/** Those that `redis-version` can name. */
export const SERIES = ['6.2', '7.0', '7.2', '7.4', '8.0', '8.2', '8.4', '8.6', '8.8', '8.10'] as const;

/** One byte for each part, as in Lua's `redis.REDIS_VERSION_NUM`. */
export function versionNumber(version: Version): number {
  return version.split('.').reduce((number, part) => number * 256 + Number(part), 0);
}
