import type { Slice } from '@russet/bytes';
import { integerArgument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keysCountedAt } from '../../catalog/key-specs';
import { CommandError, failure } from '../../errors';
import type { Client } from '../../runtime/client';
import { SHEBANGS } from './additions';
import { Executor } from './executor';
import { Libraries } from './libraries';
import { NAME_LENGTH, ScriptCache } from './script-cache';
import { commandFlagsFor, ScriptFlag, scriptFlagsOf } from './shebang';

const NO_SCRIPT = new CommandError('NOSCRIPT No matching script. Please use EVAL.');
const BAD_KEY_COUNT = failure('Bad number of keys provided');
const FLAGS = 'noscript stale skip_monitor no_mandatory_keys';

function keyCountOf(args: Slice[], error?: CommandError): number {
  const count = integerArgument(args[2], error);
  if (count > args.length - 3) throw failure("Number of keys can't be greater than number of args");
  if (count < 0) throw failure("Number of keys can't be negative");
  return count;
}

interface Runner extends Pick<CommandSpec, 'name' | 'since' | 'additions'> {
  /** What the first argument is. */
  subject: string;
  summary: string;
  scriptFlags(client: Client, subject: Slice): number | undefined;
  run(client: Client, args: Slice[]): void;
}

/** A command and its read-only form. */
function bothForms({ name, since, additions, subject, summary, scriptFlags, run }: Runner): CommandSpec[] {
  const common = {
    arity: -3,
    syntax: `${subject} numkeys [key [key ...]] [arg [arg ...]]`,
    reply: 'any',
    flagsFor: (client, args, declared) =>
      commandFlagsFor(scriptFlags(client, args[1]) ?? ScriptFlag.Undeclared, declared),
    run,
  } satisfies Partial<CommandSpec>;
  return [
    {
      ...common,
      name,
      since,
      additions,
      flags: `${FLAGS} may_replicate`,
      keys: [keysCountedAt(2, 'RW access update')],
      summary: `${summary}.`,
    },
    {
      ...common,
      name: `${name}_ro`,
      since: '7.0.0',
      flags: `readonly ${FLAGS}`,
      keys: [keysCountedAt(2, 'RO access')],
      summary: `${summary}, and lets it only read.`,
    },
  ];
}

const evalSource: Runner = {
  name: 'eval',
  since: '2.6.0',
  additions: [SHEBANGS],
  subject: 'script',
  summary: 'Runs a Lua script',
  scriptFlags(_, source) {
    try {
      return scriptFlagsOf(source);
    } catch {
      // The command will report the bad shebang, if it is admitted.
      return undefined;
    }
  },
  run(client, args) {
    const keyCount = keyCountOf(args);
    const cache = client.core.use(ScriptCache);
    cache.executor.run(client, cache.touch(cache.load(args[1], true)), args, keyCount);
  },
};

const evalSha: Runner = {
  name: 'evalsha',
  since: '2.6.0',
  subject: 'sha1',
  summary: 'Runs a cached Lua script by its SHA-1',
  scriptFlags: ({ core }, name) => core.peek(ScriptCache)?.find(name)?.flags,
  run(client, args) {
    if (args[1].length !== NAME_LENGTH) throw NO_SCRIPT;
    const keyCount = keyCountOf(args);
    const cache = client.core.use(ScriptCache);
    const script = cache.find(args[1]);
    if (script === undefined) throw NO_SCRIPT;
    cache.executor.run(client, cache.touch(script), args, keyCount);
  },
};

const fcall: Runner = {
  name: 'fcall',
  since: '7.0.0',
  subject: 'function',
  summary: 'Calls a function of a library',
  scriptFlags: ({ core }, name) => core.peek(Libraries)?.find(name)?.flags,
  run(client, args) {
    const found = client.core.peek(Libraries)?.find(args[1]);
    if (found === undefined) throw failure('Function not found');
    client.core.use(Executor).run(client, found, args, keyCountOf(args, BAD_KEY_COUNT));
  },
};

export const runningCommands = [evalSource, evalSha, fcall].flatMap(bothForms);
