import { INT_MAX, integer, memory, type Setting, setting, TEXT, YES_OR_NO } from '@russet/keyspace/host';

export const primaryUser = setting({
  name: 'masteruser',
  aliases: ['primaryuser'],
  type: TEXT,
  default: '',
  secret: true,
  summary: 'The user that a replica logs in to its primary as.',
});

export const primaryPassword = setting({
  name: 'masterauth',
  aliases: ['primaryauth'],
  type: TEXT,
  default: '',
  secret: true,
  summary: 'The password that a replica logs in to its primary with.',
});

export const usesTls = setting({
  name: 'tls-replication',
  type: YES_OR_NO,
  default: false,
  summary: 'Whether the link to a primary, and MIGRATE, use TLS.',
});

export const backlogSize = setting({
  name: 'repl-backlog-size',
  type: memory(1),
  default: 1024 * 1024,
  summary: 'How much of the latest writes is kept for replicas that reconnect.',
});

export const backlogSeconds = setting({
  name: 'repl-backlog-ttl',
  type: integer(0),
  default: 3600,
  summary: 'Seconds without a replica after which a primary drops its backlog; 0 is never.',
});

export const linkTimeout = setting({
  name: 'repl-timeout',
  type: integer(1, INT_MAX),
  default: 60,
  summary: 'Seconds of silence after which either end closes a replication link.',
});

export const pingPeriod = setting({
  name: 'repl-ping-replica-period',
  aliases: ['repl-ping-slave-period'],
  type: integer(1, INT_MAX),
  default: 10,
  summary: "Seconds between a primary's pings to its replicas.",
});

export const priority = setting({
  name: 'replica-priority',
  aliases: ['slave-priority'],
  type: integer(0, INT_MAX),
  default: 100,
  summary: 'Sentinel promotes the replica with the lowest priority, but never one with 0. Shown in INFO.',
});

export const isAnnounced = setting({
  name: 'replica-announced',
  type: YES_OR_NO,
  default: true,
  summary: 'Whether Sentinel tells clients of this replica. Shown in INFO.',
});

export const announcedHost = setting({
  name: 'replica-announce-ip',
  aliases: ['slave-announce-ip'],
  type: TEXT,
  default: '',
  summary: 'The address that the primary shows for this replica, in place of the one it connects from.',
});

export const announcedPort = setting({
  name: 'replica-announce-port',
  aliases: ['slave-announce-port'],
  type: integer(0, 65535),
  default: 0,
  summary: 'The port that the primary shows for this replica; 0 is the one listened on.',
});

export const LINK_SETTINGS: Setting[] = [
  ...[primaryUser, primaryPassword, usesTls, backlogSize, backlogSeconds, linkTimeout, pingPeriod],
  ...[priority, isAnnounced, announcedHost, announcedPort],
];
