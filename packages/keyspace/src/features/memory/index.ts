import { Encoding } from '@russet/containers/internals';
import { integerArgument } from '../../arguments';
import type { Feature } from '../../catalog/catalog';
import type { CommandSpec } from '../../catalog/command';
import { ON_ALL_SHARDS } from '../../catalog/common';
import { keyAt } from '../../catalog/key-specs';
import { entryReader } from '../../data/entry';
import { SYNTAX_ERROR } from '../../errors';
import type { Core } from '../../runtime/core';
import { replyTree } from '../../tree-reply';
import { maxMemoryClients } from './client-eviction';
import { EVICTION_SETTINGS } from './eviction';
import { diagnosis, memoryInfo, memoryStats } from './report';

function purge(core: Core): void {
  for (const db of core.databases) {
    const open = entryReader(db.table);
    db.table.dict.forEach((ref) => {
      const entry = open(ref);
      if (entry.encoding === Encoding.RawString && entry.spareBytes > 0) db.writable(entry).shrinkToFit();
    });
  }
  core.reclaimer.purge();
}

const report = {
  arity: 2,
  tips: 'nondeterministic_output request_policy:all_shards response_policy:special',
};

const subcommands: CommandSpec[] = [
  {
    name: 'usage',
    since: '4.0.0',
    arity: -3,
    flags: 'readonly',
    keys: [keyAt(2, 'RO')],
    syntax: 'key [SAMPLES count]',
    reply: 'int?',
    summary: 'Tells the bytes held for a key and its value. The count is exact, so SAMPLES changes nothing.',
    run({ db, reply }, args) {
      for (let i = 3; i < args.length; i += 2) {
        if (!args[i].is('samples') || i + 1 === args.length || integerArgument(args[i + 1]) < 0)
          throw SYNTAX_ERROR;
      }
      const entry = db.find(args[2]);
      if (entry === undefined) reply.null();
      else reply.integer(entry.memoryUsage());
    },
  },
  {
    ...report,
    name: 'stats',
    since: '4.0.0',
    reply: 'any[]',
    summary: 'Breaks down the memory in use.',
    run: ({ core, reply }) => replyTree(reply, memoryStats(core)),
  },
  {
    ...report,
    name: 'doctor',
    since: '4.0.0',
    reply: 'text',
    summary: 'Points out wasted memory.',
    run: ({ core, reply }) => reply.verbatim(diagnosis(core)),
  },
  {
    ...report,
    name: 'malloc-stats',
    since: '4.0.0',
    reply: 'text',
    summary: "Lists the heap's pages.",
    run({ core, reply }) {
      const lines = core.context.heap
        .describe()
        .map(({ size, touched, used }) => `page: size=${size} touched=${touched} used=${used}\n`);
      reply.verbatim(lines.join(''));
    },
  },
  {
    name: 'purge',
    since: '4.0.0',
    arity: 2,
    reply: 'ok',
    tips: ON_ALL_SHARDS,
    summary: 'Trims the spare room of strings and compacts the heap.',
    run({ core, reply }) {
      purge(core);
      reply.ok();
    },
  },
];

export const memoryManagement: Feature = {
  group: 'server',
  commands: [
    {
      name: 'memory',
      since: '4.0.0',
      arity: -2,
      reply: 'subcommand',
      summary: 'Shows and trims the memory in use.',
      subcommands,
    },
  ],
  settings: [...EVICTION_SETTINGS, maxMemoryClients],
  info: { memory: memoryInfo },
};
