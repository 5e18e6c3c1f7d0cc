// Flags and tips that commands of several groups share.

/** For what concerns a connection, and so works whatever state the data is in. */
export const CLIENT_FLAGS = 'noscript loading stale';
export const ADMIN_FLAGS = `admin ${CLIENT_FLAGS}`;

export const ON_ALL_NODES = 'request_policy:all_nodes response_policy:all_succeeded';
export const ON_ALL_SHARDS = 'request_policy:all_shards response_policy:all_succeeded';
