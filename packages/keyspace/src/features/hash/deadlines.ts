import type { Slice } from '@russet/bytes';
import { HASH, type Hash, NO_DEADLINE } from '@russet/containers/internals';
import type { TimeUnit } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import type { Client } from '../../runtime/client';
import type { Core } from '../../runtime/core';
import { optionsAfterFields } from '../shared/additions';
import { fieldsChanged, isExpired } from './access';
import { recordExpired } from './field-expiry';
import {
  type Condition,
  deadlineArgument,
  expireOptions,
  FIELDS_SYNTAX,
  fieldsArgument,
} from './field-options';

/** What these commands reply for each field. */
export enum Outcome {
  NoField = -2,
  NoDeadline = -1,
  Refused = 0,
  Changed = 1,
  Deleted = 2,
}

/** A table's first deadline adds objects to it, for which these commands are not refused otherwise. */
export function allowDeadlines({ context }: Core, hash: Hash | undefined): void {
  if (hash?.cell.object !== undefined && hash.earliestDeadline === NO_DEADLINE)
    context.heap.ensureObjectRoom(0);
  hash?.allowDeadlines();
}

/** Gives a field that exists a deadline, or deletes it if that has come. */
export function applyDeadline(core: Core, hash: Hash, field: Slice, deadline: number): void {
  if (core.isAlreadyDue(deadline)) hash.delete(field);
  // A replica keeps even a field that was due at time 0, which a listpackex would read as no deadline.
  else hash.setDeadline(field, Math.max(1, deadline));
}

/** Reports what `applyDeadline` did to `fields`. */
export function reportDeadline(
  client: Client,
  key: Slice,
  hash: Hash,
  fields: Slice[],
  deadline: number,
): void {
  const { core, db } = client;
  client.propagateNothing();
  if (core.isAlreadyDue(deadline)) {
    recordExpired(db, key, fields);
    fieldsChanged(db, key, hash, 'hdel', fields);
  } else if (fields.length > 0) {
    fieldsChanged(db, key, hash, 'hexpire', fields);
    if (core.feed.isActive)
      client.propagateAll(['HPEXPIREAT', key, deadline, 'FIELDS', fields.length, ...fields]);
  }
}

/** Takes away the deadline of a live field. */
export function persistField(core: Core, hash: Hash | undefined, field: Slice): Outcome {
  const deadline = hash?.deadlineOf(field);
  if (hash === undefined || deadline === undefined || isExpired(core, deadline)) return Outcome.NoField;
  if (deadline === NO_DEADLINE) return Outcome.NoDeadline;
  hash.setDeadline(field, NO_DEADLINE);
  return Outcome.Changed;
}

/** The feed gets only the fields that changed: a replay would also save one that had expired here. */
export function reportPersisted(client: Client, key: Slice, hash: Hash, fields: Slice[]): void {
  if (fields.length === 0) return;
  fieldsChanged(client.db, key, hash, 'hpersist', fields);
  client.propagateAll(['HPERSIST', key, 'FIELDS', fields.length, ...fields]);
}

function allows(condition: Condition | undefined, current: number, wanted: number): boolean {
  if (condition === 'nx') return current === NO_DEADLINE;
  if (condition === 'xx') return current !== NO_DEADLINE;
  if (condition === 'gt') return wanted > current;
  return condition !== 'lt' || wanted < current;
}

function setter(name: string, unit: TimeUnit, from: 'now' | 'epoch'): CommandSpec {
  return {
    name,
    since: '7.4.0',
    arity: -6,
    flags: 'write fast',
    keys: [keyAt(1, 'RW update')],
    syntax: `key ${from === 'now' ? unit : `unix-time-${unit}`} [NX | XX | GT | LT] ${FIELDS_SYNTAX}`,
    reply: 'int[]',
    additions: [optionsAfterFields(1)],
    summary: `Makes fields expire ${from === 'now' ? 'after some' : 'at a Unix time in'} ${unit}.`,
    run(client, args) {
      const { core, db, reply } = client;
      const key = args[1];
      const hash = db.write(key)?.as(HASH);
      const deadline = deadlineArgument(client, args[2], unit, from);
      const { fields, condition } = expireOptions(args);
      const changed: Slice[] = [];
      allowDeadlines(core, hash);
      reply.array(fields.length);
      for (const field of fields) {
        const current = hash?.deadlineOf(field);
        if (hash === undefined || current === undefined) {
          reply.integer(Outcome.NoField);
        } else if (allows(condition, current, deadline)) {
          applyDeadline(core, hash, field, deadline);
          changed.push(field);
          reply.integer(core.isAlreadyDue(deadline) ? Outcome.Deleted : Outcome.Changed);
        } else {
          reply.integer(Outcome.Refused);
        }
      }
      if (hash === undefined) return;
      reportDeadline(client, key, hash, changed, deadline);
      if (hash.size === 0) db.deleteEmptied(key);
    },
  };
}

function getter(name: string, unit: TimeUnit, from: 'now' | 'epoch'): CommandSpec {
  return {
    name,
    since: '7.4.0',
    arity: -5,
    flags: 'readonly fast',
    tips: from === 'now' ? 'nondeterministic_output' : '',
    keys: [keyAt(1, 'RO access')],
    syntax: `key ${FIELDS_SYNTAX}`,
    reply: 'int[]',
    summary: `Tells ${from === 'now' ? 'how long fields have left' : 'the Unix times at which fields expire'}, in ${unit}.`,
    run({ core, db, reply }, args) {
      const hash = db.read(args[1])?.as(HASH);
      const fields = fieldsArgument(args);
      const base = from === 'now' ? core.now : 0;
      reply.array(fields.length);
      for (const field of fields) {
        const deadline = hash?.deadlineOf(field);
        if (deadline === undefined || deadline < core.now) reply.integer(Outcome.NoField);
        else if (deadline === NO_DEADLINE) reply.integer(Outcome.NoDeadline);
        else reply.integer(Math.ceil((deadline - base) / (unit === 'seconds' ? 1000 : 1)));
      }
    },
  };
}

const persist: CommandSpec = {
  name: 'hpersist',
  since: '7.4.0',
  arity: -5,
  flags: 'write fast',
  keys: [keyAt(1, 'RW update')],
  syntax: `key ${FIELDS_SYNTAX}`,
  reply: 'int[]',
  summary: 'Removes the deadlines of fields.',
  run(client, args) {
    const { core, db, reply } = client;
    const key = args[1];
    const hash = db.write(key)?.as(HASH);
    const fields = fieldsArgument(args);
    const changed: Slice[] = [];
    reply.array(fields.length);
    for (const field of fields) {
      const outcome = persistField(core, hash, field);
      if (outcome === Outcome.Changed) changed.push(field);
      reply.integer(outcome);
    }
    if (hash !== undefined) reportPersisted(client, key, hash, changed);
  },
};

export const deadlineCommands = [
  setter('hexpire', 'seconds', 'now'),
  setter('hpexpire', 'milliseconds', 'now'),
  setter('hexpireat', 'seconds', 'epoch'),
  setter('hpexpireat', 'milliseconds', 'epoch'),
  getter('httl', 'seconds', 'now'),
  getter('hpttl', 'milliseconds', 'now'),
  getter('hexpiretime', 'seconds', 'epoch'),
  getter('hpexpiretime', 'milliseconds', 'epoch'),
  persist,
];
