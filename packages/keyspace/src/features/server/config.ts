import { globMatches, Slice } from '@russet/bytes';
import { quoted } from '../../arguments';
import { unplacedSubcommand } from '../../catalog/additions';
import type { Feature } from '../../catalog/catalog';
import type { CommandSpec } from '../../catalog/command';
import { ADMIN_FLAGS, ON_ALL_NODES } from '../../catalog/common';
import { ConfigError } from '../../config/config';
import { ENGINE_SETTINGS, enableProtectedConfigs } from '../../config/engine-settings';
import type { Setting } from '../../config/setting';
import { hidesUserData } from '../../config/user-data';
import { type CommandError, failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import { redisVersion } from './redis-version';

/** For enable-debug-command and enable-protected-configs. */
export function isPermitted(client: Client, permission: Setting<'no' | 'yes' | 'local'>): boolean {
  const who = client.core.config.get(permission);
  return who === 'yes' || (who === 'local' && client.transport.isLocal);
}

const get: CommandSpec = {
  name: 'get',
  since: '2.0.0',
  arity: -3,
  flags: ADMIN_FLAGS,
  syntax: 'parameter [parameter ...]',
  additions: [{ since: '7.0.0', isUsed: (args) => args.length > 3, refusal: unplacedSubcommand }],
  reply: 'text[]',
  summary: 'Reads the settings whose names match the patterns.',
  run({ core, reply }, args) {
    const found = new Map<string, [name: string, setting: Setting]>();
    for (const pattern of args.slice(2)) {
      const text = quoted(pattern);
      const isGlob = /[*?[]/.test(text);
      for (const [name, setting] of core.catalog.settings) {
        if (found.has(name) || (isGlob && setting.hidden)) continue;
        if (globMatches(pattern, Slice.fromLatin1(name), true))
          found.set(name, [isGlob ? name : text, setting]);
      }
    }
    reply.map(found.size);
    for (const [name, setting] of found.values()) {
      reply.text(name);
      reply.text(core.config.format(setting));
    }
  },
};

function refusal(name: string, reason: string): CommandError {
  return failure(`CONFIG SET failed (possibly related to argument '${name}') - ${reason}`);
}

function checkChangeable(client: Client, names: string[]): void {
  const seen = new Set<Setting>();
  for (const name of names) {
    const setting = client.core.catalog.settings.get(name.toLowerCase());
    if (setting === undefined)
      throw failure(`Unknown option or number of arguments for CONFIG SET - '${name}'`);
    if (setting.access === 'startup') throw refusal(name, "can't set immutable config");
    if (setting.access === 'protected' && !isPermitted(client, enableProtectedConfigs)) {
      throw refusal(name, "can't set protected config");
    }
    if (seen.has(setting)) throw refusal(name, 'duplicate parameter');
    seen.add(setting);
  }
}

const set: CommandSpec = {
  name: 'set',
  since: '2.0.0',
  arity: -4,
  flags: ADMIN_FLAGS,
  tips: ON_ALL_NODES,
  syntax: 'parameter value [parameter value ...]',
  additions: [{ since: '7.0.0', isUsed: (args) => args.length > 4, refusal: unplacedSubcommand }],
  reply: 'ok',
  summary: 'Changes settings: all of them, or none.',
  secretArguments({ core }, args) {
    const isSecret = (name: Slice) => core.catalog.settings.get(quoted(name).toLowerCase())?.secret;
    return [...args.keys()].filter((i) => i > 2 && isSecret(args[i - 1]));
  },
  run(client, args) {
    if (args.length % 2 !== 0) throw SYNTAX_ERROR;
    const changes: [string, string][] = [];
    for (let i = 2; i < args.length; i += 2) changes.push([quoted(args[i]), args[i + 1].latin1()]);
    checkChangeable(
      client,
      changes.map(([name]) => name),
    );
    try {
      client.core.config.change(changes);
    } catch (error) {
      throw error instanceof ConfigError ? refusal(error.setting, error.reason) : error;
    }
    client.reply.ok();
  },
};

const resetStat: CommandSpec = {
  name: 'resetstat',
  since: '2.0.0',
  arity: 2,
  reply: 'ok',
  flags: ADMIN_FLAGS,
  tips: ON_ALL_NODES,
  summary: "Sets INFO's counters back to zero.",
  run({ core, reply }) {
    core.resetStats();
    reply.ok();
  },
};

const rewrite: CommandSpec = {
  name: 'rewrite',
  since: '2.8.0',
  arity: 2,
  reply: 'ok',
  flags: ADMIN_FLAGS,
  tips: ON_ALL_NODES,
  summary: 'Writes the present settings into the file that the server was started with.',
  run({ core, reply }) {
    if (core.config.rewriteFile === undefined) throw failure('The server is running without a config file');
    core.config.rewriteFile();
    reply.ok();
  },
};

export const configuration: Feature = {
  group: 'server',
  settings: [...ENGINE_SETTINGS, redisVersion, hidesUserData],
  commands: [
    {
      name: 'config',
      since: '2.0.0',
      arity: -2,
      reply: 'subcommand',
      summary: 'Reads and changes settings.',
      subcommands: [get, set, resetStat, rewrite],
    },
  ],
};
