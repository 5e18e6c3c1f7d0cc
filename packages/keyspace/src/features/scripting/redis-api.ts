import { sha1 } from '@noble/hashes/legacy.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { NO_BYTES, Slice } from '@russet/bytes/internals';
import { type HostFunction, type Lua, LuaType, type Members } from '@russet/lua';
import { Offer } from '../../catalog/offer';
import { userText } from '../../config/user-data';
import type { Core, LogLevel } from '../../runtime/core';
import { FeedTarget } from '../../runtime/feed';
import { versionNumber } from '../../version';
import { OK, pushError, raiseError, textUpToZero, trimLineEnds } from './error-tables';
import { Executor } from './executor';
import { CommandCaller } from './redis-call';

const LOG_LEVELS: LogLevel[] = ['debug', 'verbose', 'notice', 'warning'];

const MAX_LOGGED_BYTES = 64 * 1024;

export function sha1Hex(bytes: Uint8Array): string {
  return bytesToHex(sha1(bytes));
}

/** The part of `redis` that a library also has while it loads. */
export function basicApi(core: Core): Members {
  const offer = core.use(Offer);
  return {
    log: (lua) => log(lua, core),
    ...Object.fromEntries(LOG_LEVELS.map((level, number) => [`LOG_${level.toUpperCase()}`, number])),
    ...(offer.predates('7.0.0')
      ? {}
      : { REDIS_VERSION: offer.version, REDIS_VERSION_NUM: versionNumber(offer.version) }),
  };
}

/** The table `redis`, as a running script or function has it. */
export function redisApi(lua: Lua, core: Core): Members {
  const executor = core.use(Executor);
  const commands = new CommandCaller(lua, executor);

  return {
    ...basicApi(core),
    call: () => (commands.call() ? lua.raise() : 1),
    pcall: () => {
      commands.call();
      return 1;
    },
    ...(core.use(Offer).predates('7.0.0') ? {} : { acl_check_cmd: () => commands.checkAcl() }),
    setresp: () => {
      executor.client.reply.protocol = protocolArgument(lua);
      return 0;
    },
    set_repl: () => {
      core.feed.targets = targetsArgument(lua);
      return 0;
    },
    sha1hex,
    error_reply: withOneString(errorReply),
    status_reply: withOneString(statusReply),
    REPL_NONE: 0,
    REPL_AOF: FeedTarget.Aof,
    REPL_SLAVE: FeedTarget.Replicas,
    REPL_REPLICA: FeedTarget.Replicas,
    REPL_ALL: FeedTarget.All,
  };
}

/** What only EVAL has. Effects are always replicated, and `debug` and `breakpoint` do nothing outside a debugger. */
export const EVAL_API: Members = {
  replicate_commands: (lua) => {
    lua.pushBoolean(true);
    return 1;
  },
  breakpoint: (lua) => {
    lua.pushBoolean(false);
    return 1;
  },
  debug: () => 0,
};

function log(lua: Lua, core: Core): number {
  if (lua.size < 2) raiseError(lua, 'redis.log() requires two arguments or more.');
  if (!lua.isNumeric(1)) raiseError(lua, 'First argument must be a number (log level).');
  const level = LOG_LEVELS[lua.checkInteger(1)] ?? raiseError(lua, 'Invalid log level.');
  const parts: string[] = [];
  for (let argument = 2, room = MAX_LOGGED_BYTES; argument <= lua.size && room > 0; argument++) {
    if (!lua.isText(argument)) continue;
    const { bytes, start, length } = lua.checkBytes(argument);
    parts.push(new Slice(bytes, start, start + Math.min(length, room)).toString());
    room -= length;
  }
  core.log(level, userText(core, parts.join(' ')));
  return 0;
}

function protocolArgument(lua: Lua): 2 | 3 {
  if (lua.size !== 1) raiseError(lua, 'redis.setresp() requires one argument.');
  const protocol = Math.trunc(lua.number(1));
  return protocol === 2 || protocol === 3 ? protocol : raiseError(lua, 'RESP version must be 2 or 3.');
}

function targetsArgument(lua: Lua): number {
  if (lua.size !== 1) raiseError(lua, 'redis.set_repl() requires one argument.');
  const targets = Math.trunc(lua.number(1));
  if (targets >= 0 && targets <= FeedTarget.All) return targets;
  return raiseError(lua, 'Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.');
}

function sha1hex(lua: Lua): number {
  if (lua.size !== 1) raiseError(lua, 'wrong number of arguments');
  lua.pushText(sha1Hex(lua.isText(1) ? lua.checkBytes(1).view() : NO_BYTES));
  return 1;
}

function withOneString(run: HostFunction): HostFunction {
  return (lua) =>
    lua.size === 1 && lua.type(1) === LuaType.string
      ? run(lua)
      : pushError(lua, 'ERR wrong number or type of arguments');
}

/** The first word is the error's code, unless it is the only one. */
function errorReply(lua: Lua): number {
  const text = textUpToZero(lua, 1).replace(/^-/, '');
  const space = text.indexOf(' ');
  return pushError(lua, `${space < 0 ? 'ERR' : text.slice(0, space)} ${trimLineEnds(text.slice(space + 1))}`);
}

function statusReply(lua: Lua): number {
  lua.pushTable();
  lua.pushCopy(1);
  lua.setField(OK);
  return 1;
}
