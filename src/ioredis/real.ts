// The user's ioredis, file by file: under a mock of 'ioredis', its main file would be this package.

import redis from 'ioredis/built/Redis.js';

// These come second, since they and that file import each other.

import type * as Ioredis from 'ioredis';
import command from 'ioredis/built/Command.js';
import abstractConnector from 'ioredis/built/connectors/AbstractConnector.js';
import * as sentinels from 'ioredis/built/connectors/SentinelConnector/index.js';
import * as errors from 'ioredis/built/errors/index.js';
import pipeline from 'ioredis/built/Pipeline.js';
import scanStream from 'ioredis/built/ScanStream.js';
import redisErrors from 'redis-errors';

/** What the installed ioredis exports by that name, if anything. */
type Exported<Name> = Name extends keyof typeof Ioredis ? (typeof Ioredis)[Name] : undefined;

/** Node takes all of a CommonJS file's exports for its default one, and bundlers take only `default`. */
function defaultOf<Value>(file: unknown): Value {
  const inner = (file as { default?: unknown }).default;
  return inner === undefined || typeof file === 'function' ? (file as Value) : defaultOf(inner);
}

export const RealRedis: typeof Ioredis.Redis = defaultOf(redis);

export const Command: typeof Ioredis.Command = defaultOf(command);
export type Command = Ioredis.Command;
export const Pipeline: typeof Ioredis.Pipeline = defaultOf(pipeline);
export type Pipeline = Ioredis.Pipeline;
export const ScanStream: typeof Ioredis.ScanStream = defaultOf(scanStream);
export type ScanStream = Ioredis.ScanStream;
export const AbstractConnector: typeof Ioredis.AbstractConnector = defaultOf(abstractConnector);
export type AbstractConnector = Ioredis.AbstractConnector;
export const SentinelConnector: typeof Ioredis.SentinelConnector = defaultOf(sentinels);
export type SentinelConnector = Ioredis.SentinelConnector;
export const SentinelIterator: typeof Ioredis.SentinelIterator = sentinels.SentinelIterator;
export type SentinelIterator = Ioredis.SentinelIterator;

export const ReplyError: typeof Ioredis.ReplyError = redisErrors.ReplyError;

export const MaxRetriesPerRequestError: Exported<'MaxRetriesPerRequestError'> =
  errors.MaxRetriesPerRequestError;
export const WatchError: Exported<'WatchError'> = errors.WatchError;
export const CommandTimeoutDuringMaintenanceError: Exported<'CommandTimeoutDuringMaintenanceError'> =
  errors.CommandTimeoutDuringMaintenanceError;
export const SocketTimeoutDuringMaintenanceError: Exported<'SocketTimeoutDuringMaintenanceError'> =
  errors.SocketTimeoutDuringMaintenanceError;

export function print(error: Error | null, reply?: unknown): void {
  console.log(error ? `Error: ${error}` : `Reply: ${reply}`);
}
