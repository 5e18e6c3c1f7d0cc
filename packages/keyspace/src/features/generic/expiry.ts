import { addInt64, type Int64, narrow, type Slice } from '@russet/bytes/internals';
import { addTime, int64Argument, invalidExpireTime, quoted, type TimeUnit } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import { failure } from '../../errors';
import type { Version } from '../../version';

enum Only {
  WithoutDeadline = 1,
  WithDeadline = 2,
  Later = 4,
  Sooner = 8,
}

function conditions(args: Slice[]): number {
  let only = 0;
  for (let i = 3; i < args.length; i++) {
    if (args[i].is('nx')) only |= Only.WithoutDeadline;
    else if (args[i].is('xx')) only |= Only.WithDeadline;
    else if (args[i].is('gt')) only |= Only.Later;
    else if (args[i].is('lt')) only |= Only.Sooner;
    else throw failure(`Unsupported option ${quoted(args[i])}`);
  }
  if (only & Only.WithoutDeadline && only !== Only.WithoutDeadline) {
    throw failure('NX and XX, GT or LT options at the same time are not compatible');
  }
  if (only & Only.Later && only & Only.Sooner)
    throw failure('GT and LT options at the same time are not compatible');
  return only;
}

/** No deadline counts as an infinitely late one. */
function allows(only: number, current: Int64 | undefined, wanted: Int64): boolean {
  if (current === undefined) return !(only & (Only.WithDeadline | Only.Later));
  if (only & Only.Later) return wanted > current;
  return only & Only.Sooner ? wanted < current : !(only & Only.WithoutDeadline);
}

function setter(name: string, since: Version, unit: TimeUnit, from: 'now' | 'epoch'): CommandSpec {
  return {
    name,
    since,
    arity: -3,
    flags: 'write fast',
    keys: [keyAt(1, 'RW update')],
    syntax: `key ${from === 'now' ? unit : `unix-time-${unit}`} [NX | XX | GT | LT]`,
    additions: [{ since: '7.0.0', options: 'NX XX GT LT', arityBefore: 3 }],
    reply: 'int',
    summary: `Makes a key expire ${from === 'now' ? 'after some' : 'at a Unix time in'} ${unit}.`,
    run(client, args) {
      const { core, db, reply } = client;
      const key = args[1];
      const only = conditions(args);
      const deadline = addTime(from === 'now' ? core.now : 0, int64Argument(args[2]), unit);
      if (deadline === undefined) throw invalidExpireTime(client);
      const entry = db.write(key);
      if (entry === undefined || !allows(only, entry.deadline, deadline)) return reply.integer(0);
      if (core.isAlreadyDue(deadline)) {
        db.remove(key, entry);
        db.changed(key, EventClass.Generic, 'del');
        client.propagate('DEL', key);
      } else {
        db.setDeadline(entry, deadline);
        db.changed(key, EventClass.Generic, 'expire');
        client.propagate('PEXPIREAT', key, deadline);
      }
      reply.integer(1);
    },
  };
}

function nearestSeconds(milliseconds: Int64): Int64 {
  return typeof milliseconds === 'number'
    ? Math.floor((milliseconds + 500) / 1000)
    : narrow(BigInt.asIntN(64, milliseconds + 500n) / 1000n);
}

function getter(name: string, since: Version, unit: TimeUnit, from: 'now' | 'epoch'): CommandSpec {
  return {
    name,
    since,
    arity: 2,
    flags: 'readonly fast',
    tips: from === 'now' ? 'nondeterministic_output' : '',
    keys: [keyAt(1, 'RO access')],
    syntax: 'key',
    reply: 'int',
    summary: `Tells ${from === 'now' ? 'how long a key has left' : 'the Unix time at which a key expires'}, in ${unit}.`,
    run({ core, db, reply }, args) {
      const entry = db.peek(args[1]);
      if (entry?.deadline === undefined) return reply.integer(entry === undefined ? -2 : -1);
      const time = addInt64(entry.deadline, from === 'now' ? -core.now : 0) ?? 0;
      if (time < 0) reply.integer(0);
      else reply.integer(unit === 'seconds' ? nearestSeconds(time) : time);
    },
  };
}

const persist: CommandSpec = {
  name: 'persist',
  since: '2.2.0',
  arity: 2,
  flags: 'write fast',
  keys: [keyAt(1, 'RW update')],
  syntax: 'key',
  reply: 'int',
  summary: "Removes a key's deadline.",
  run({ db, reply }, args) {
    const entry = db.write(args[1]);
    if (!entry?.hasDeadline) return reply.integer(0);
    db.setDeadline(entry, undefined);
    db.changed(args[1], EventClass.Generic, 'persist');
    reply.integer(1);
  },
};

export const expiryCommands = [
  setter('expire', '1.0.0', 'seconds', 'now'),
  setter('pexpire', '2.6.0', 'milliseconds', 'now'),
  setter('expireat', '1.2.0', 'seconds', 'epoch'),
  setter('pexpireat', '2.6.0', 'milliseconds', 'epoch'),
  getter('ttl', '1.0.0', 'seconds', 'now'),
  getter('pttl', '2.6.0', 'milliseconds', 'now'),
  getter('expiretime', '7.0.0', 'seconds', 'epoch'),
  getter('pexpiretime', '7.0.0', 'milliseconds', 'epoch'),
  persist,
];
