import { globMatches, Slice } from '@russet/bytes';
import { dumpFunctions, RdbError, readFunctionDump } from '@russet/rdb';
import { badSubcommand, quoted } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { ON_ALL_SHARDS } from '../../catalog/common';
import { failure } from '../../errors';
import type { Client } from '../../runtime/client';
import { stopwatch } from '../../time/stopwatch';
import { Labels, replyTree, type Tree } from '../../tree-reply';
import { newestRdbVersion, PAYLOAD_VERSIONS } from '../shared/rdb-versions';
import { busyError, Executor } from './executor';
import { Libraries, type Library, type LoadPolicy } from './libraries';
import { SCRIPT_FLAG_NAMES } from './shebang';
import { hasValidFlushMode, killSubcommand } from './subcommands';

const POLICIES: LoadPolicy[] = ['append', 'replace', 'flush'];

function librariesOf({ core }: Client): Libraries {
  return core.use(Libraries);
}

const load: CommandSpec = {
  name: 'load',
  since: '7.0.0',
  arity: -3,
  flags: 'write denyoom noscript',
  tips: ON_ALL_SHARDS,
  syntax: '[REPLACE] function-code',
  reply: 'text',
  summary: 'Loads a library of functions, and returns its name.',
  run(client, args) {
    const unknown = args.slice(2, -1).find((option) => !option.is('replace'));
    if (unknown !== undefined) throw failure(`Unknown option given: ${quoted(unknown)}`);
    client.reply.text(
      librariesOf(client).load(args[args.length - 1], args.length > 3 ? 'replace' : 'append'),
    );
    client.core.countChanges();
  },
};

const remove: CommandSpec = {
  name: 'delete',
  since: '7.0.0',
  arity: 3,
  flags: 'write noscript',
  tips: ON_ALL_SHARDS,
  syntax: 'library-name',
  reply: 'ok',
  summary: 'Deletes a library.',
  run(client, args) {
    if (!librariesOf(client).delete(args[2].latin1())) throw failure('Library not found');
    client.core.countChanges();
    client.reply.ok();
  },
};

const flush: CommandSpec = {
  name: 'flush',
  since: '7.0.0',
  arity: -2,
  flags: 'write noscript',
  tips: ON_ALL_SHARDS,
  syntax: '[ASYNC | SYNC]',
  reply: 'ok',
  summary: 'Deletes every library.',
  run({ core, reply }, args) {
    if (args.length > 3) throw badSubcommand(args);
    if (!hasValidFlushMode(args)) throw failure('FUNCTION FLUSH only supports SYNC|ASYNC option');
    core.peek(Libraries)?.clear();
    core.countChanges();
    reply.ok();
  },
};

const list: CommandSpec = {
  name: 'list',
  since: '7.0.0',
  arity: -2,
  flags: 'noscript',
  tips: 'nondeterministic_output_order',
  syntax: '[LIBRARYNAME library-name-pattern] [WITHCODE]',
  reply: 'any[][]',
  summary: 'Describes the libraries and their functions.',
  run(client, args) {
    let withCode = false;
    let pattern: Slice | undefined;
    for (let i = 2; i < args.length; i++) {
      if (!withCode && args[i].is('withcode')) withCode = true;
      else if (pattern !== undefined || !args[i].is('libraryname'))
        throw failure(`Unknown argument ${quoted(args[i])}`);
      else if (++i === args.length) throw failure('library name argument was not given');
      else pattern = args[i];
    }
    const matching = [...librariesOf(client).byName.values()].filter(
      ({ name }) => pattern === undefined || globMatches(pattern, Slice.fromLatin1(name), true),
    );
    replyTree(
      client.reply,
      matching.map((library) => describeLibrary(library, withCode)),
    );
  },
};

function describeLibrary({ name, functions, source }: Library, withCode: boolean): Tree {
  return {
    library_name: name,
    engine: 'LUA',
    functions: [...functions.values()].map(({ name, description = null, flags }) => ({
      name,
      description,
      flags: new Labels(SCRIPT_FLAG_NAMES.filter((_, bit) => flags & (1 << bit))),
    })),
    library_code: withCode ? source : undefined,
  };
}

const stats: CommandSpec = {
  name: 'stats',
  since: '7.0.0',
  arity: 2,
  reply: 'any[]',
  flags: 'noscript allow_busy',
  tips: 'nondeterministic_output request_policy:all_shards response_policy:special',
  summary: 'Describes the function that is running, and counts the libraries.',
  run(client) {
    const busy = client.core.peek(Executor)?.busy;
    if (busy?.program.kind === 'script') throw busyError('script');
    const { byName, functionCount } = librariesOf(client);
    replyTree(client.reply, {
      running_script:
        busy === undefined
          ? null
          : {
              name: busy.program.name,
              command: busy.args,
              duration_ms: Math.floor(stopwatch() - busy.startedAt),
            },
      engines: { LUA: { libraries_count: byName.size, functions_count: functionCount } },
    });
  },
};

const dump: CommandSpec = {
  name: 'dump',
  since: '7.0.0',
  arity: 2,
  reply: 'text',
  flags: 'noscript',
  summary: 'Returns every library as one payload for FUNCTION RESTORE.',
  run(client) {
    client.reply.bulk(
      new Slice(dumpFunctions(librariesOf(client).sources(), { version: newestRdbVersion(client.core) })),
    );
  },
};

const restore: CommandSpec = {
  name: 'restore',
  since: '7.0.0',
  arity: -3,
  flags: 'write denyoom noscript',
  tips: ON_ALL_SHARDS,
  syntax: 'serialized-value [FLUSH | APPEND | REPLACE]',
  additions: PAYLOAD_VERSIONS,
  reply: 'ok',
  summary: 'Loads the libraries in a payload from FUNCTION DUMP.',
  run(client, args) {
    if (args.length > 4) throw badSubcommand(args);
    const policy = args.length === 3 ? 'append' : POLICIES.find((name) => args[3].is(name));
    if (policy === undefined) {
      throw failure('Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.');
    }
    librariesOf(client).loadAll(sourcesIn(args[2]), policy);
    client.core.countChanges();
    client.reply.ok();
  },
};

function sourcesIn(payload: Slice): Slice[] {
  try {
    return readFunctionDump(payload);
  } catch (error) {
    if (!(error instanceof RdbError)) throw error;
    const isSealed = error.code !== 'checksum' && error.code !== 'version';
    throw failure(isSealed ? error.reason : 'DUMP payload version or checksum are wrong');
  }
}

export const functionCommand: CommandSpec = {
  name: 'function',
  since: '7.0.0',
  arity: -2,
  reply: 'subcommand',
  summary: 'Manages libraries of Lua functions.',
  subcommands: [load, remove, flush, list, stats, killSubcommand('function'), dump, restore],
};
