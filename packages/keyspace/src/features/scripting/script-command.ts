import type { CommandSpec } from '../../catalog/command';
import { ON_ALL_NODES } from '../../catalog/common';
import { failure } from '../../errors';
import { SHEBANGS } from './additions';
import { ScriptCache } from './script-cache';
import { hasValidFlushMode, killSubcommand } from './subcommands';

const load: CommandSpec = {
  name: 'load',
  since: '2.6.0',
  arity: 3,
  flags: 'noscript stale',
  tips: ON_ALL_NODES,
  syntax: 'script',
  additions: [SHEBANGS],
  reply: 'text',
  summary: 'Compiles and caches a script, and returns its SHA-1.',
  run({ core, reply }, args) {
    reply.text(core.use(ScriptCache).load(args[2], false).name);
  },
};

const exists: CommandSpec = {
  name: 'exists',
  since: '2.6.0',
  arity: -3,
  flags: 'noscript',
  tips: 'request_policy:all_shards response_policy:agg_logical_and',
  syntax: 'sha1 [sha1 ...]',
  reply: 'int[]',
  summary: 'Says which of these scripts are cached.',
  run({ core, reply }, args) {
    reply.array(args.length - 2);
    for (const name of args.slice(2)) reply.integer(core.peek(ScriptCache)?.find(name) === undefined ? 0 : 1);
  },
};

const flush: CommandSpec = {
  name: 'flush',
  since: '2.6.0',
  arity: -2,
  flags: 'noscript',
  tips: ON_ALL_NODES,
  syntax: '[ASYNC | SYNC]',
  reply: 'ok',
  summary: 'Forgets every cached script.',
  run({ core, reply }, args) {
    if (!hasValidFlushMode(args)) throw failure('SCRIPT FLUSH only support SYNC|ASYNC option');
    core.peek(ScriptCache)?.clear();
    reply.ok();
  },
};

const debug: CommandSpec = {
  name: 'debug',
  since: '3.2.0',
  arity: 3,
  flags: 'noscript',
  syntax: 'YES | SYNC | NO',
  reply: 'ok',
  summary: 'Accepts only NO: Russet has no Lua debugger.',
  run({ reply }, [, , mode]) {
    if (mode.is('yes') || mode.is('sync')) throw failure('Russet has no Lua debugger');
    if (!mode.is('no')) throw failure('Use SCRIPT DEBUG YES/SYNC/NO');
    reply.ok();
  },
};

export const script: CommandSpec = {
  name: 'script',
  since: '2.6.0',
  arity: -2,
  reply: 'subcommand',
  summary: 'Manages cached Lua scripts.',
  subcommands: [load, exists, flush, killSubcommand('script'), debug],
};
