import type { Slice } from '@russet/bytes';
import { integerArgument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { CLIENT_FLAGS } from '../../catalog/common';
import { failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import { replyTree } from '../../tree-reply';
import { type Tracker, Tracking } from './tracking';

const SWITCHES = ['bcast', 'optin', 'optout', 'noloop'] as const;
const DISABLE_FIRST =
  'before disabling tracking for this client, and then re-enabling it with a different mode.';

interface Options {
  redirect: number;
  prefixes: string[];
  switches: Set<(typeof SWITCHES)[number]>;
}

export function trackerOf(client: Client): Tracker | undefined {
  return client.core.peek(Tracking)?.trackers.get(client);
}

function parseOptions({ core }: Client, args: Slice[]): Options {
  const options: Options = { redirect: 0, prefixes: [], switches: new Set() };
  for (let i = 3; i < args.length; i++) {
    const name = SWITCHES.find((each) => args[i].is(each));
    if (name !== undefined) {
      options.switches.add(name);
    } else if (args[i].is('prefix') && i + 1 < args.length) {
      options.prefixes.push(args[++i].latin1());
    } else if (args[i].is('redirect') && i + 1 < args.length) {
      if (options.redirect !== 0) throw failure('A client can only redirect to a single other client');
      options.redirect = integerArgument(args[++i]);
      if (!core.clients.has(options.redirect))
        throw failure('The client ID you want redirect to does not exist');
    } else {
      throw SYNTAX_ERROR;
    }
  }
  return options;
}

function chooseMode({ prefixes, switches }: Options, current: Tracker['mode'] | undefined): Tracker['mode'] {
  const [isBroadcast, isOptIn, isOptOut] = SWITCHES.map((name) => switches.has(name));
  if (!isBroadcast && prefixes.length > 0) throw failure('PREFIX option requires BCAST mode to be enabled');
  if (current !== undefined && (current === 'bcast') !== isBroadcast) {
    throw failure(`You can't switch BCAST mode on/off ${DISABLE_FIRST}`);
  }
  if (isBroadcast && (isOptIn || isOptOut)) throw failure('OPTIN and OPTOUT are not compatible with BCAST');
  if (isOptIn && isOptOut) throw failure("You can't specify both OPTIN mode and OPTOUT mode");
  if ((isOptIn && current === 'optout') || (isOptOut && current === 'optin')) {
    throw failure(`You can't switch OPTIN/OPTOUT mode ${DISABLE_FIRST}`);
  }
  if (isBroadcast) return 'bcast';
  return isOptIn ? 'optin' : isOptOut ? 'optout' : 'reads';
}

function checkOverlaps(added: string[], existing: string[]): void {
  for (const [i, prefix] of added.entries()) {
    const overlaps = (other: string) => other.startsWith(prefix) || prefix.startsWith(other);
    for (const [others, which] of [
      [existing, 'an existing'],
      [added.slice(i + 1), 'another provided'],
    ] as const) {
      const other = others.find(overlaps);
      if (other === undefined) continue;
      throw failure(
        `Prefix '${prefix}' overlaps with ${which} prefix '${other}'. Prefixes for a single client must not overlap.`,
      );
    }
  }
}

const tracking: CommandSpec = {
  name: 'tracking',
  since: '6.0.0',
  arity: -3,
  flags: CLIENT_FLAGS,
  syntax:
    '<ON | OFF> [REDIRECT client-id] [PREFIX prefix [PREFIX prefix ...]] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]',
  reply: 'ok',
  summary: 'Asks to be told when keys that the client may have cached change.',
  run(client, args) {
    const options = parseOptions(client, args);
    if (args[2].is('on')) {
      const current = trackerOf(client);
      const mode = chooseMode(options, current?.mode);
      checkOverlaps(options.prefixes, current?.prefixes ?? []);
      const added = mode === 'bcast' && options.prefixes.length === 0 ? [''] : options.prefixes;
      client.core.use(Tracking).enable(client, {
        redirect: options.redirect,
        mode,
        prefixes: [...new Set([...(current?.prefixes ?? []), ...added])].sort(),
        noLoop: options.switches.has('noloop'),
        isCachingToggled: false,
        isRedirectBroken: false,
      });
    } else if (args[2].is('off')) {
      client.core.peek(Tracking)?.disable(client);
    } else {
      throw SYNTAX_ERROR;
    }
    client.reply.ok();
  },
};

const caching: CommandSpec = {
  name: 'caching',
  since: '6.0.0',
  arity: 3,
  flags: CLIENT_FLAGS,
  syntax: '<YES | NO>',
  reply: 'ok',
  summary: "Has the next command's keys tracked in OPTIN mode, or not tracked in OPTOUT mode.",
  run(client, [, , answer]) {
    const tracker = trackerOf(client);
    if (tracker === undefined) {
      throw failure(
        'CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled',
      );
    }
    if (!answer.is('yes') && !answer.is('no')) throw SYNTAX_ERROR;
    const [word, mode] = answer.is('yes') ? ['YES', 'optin'] : ['NO', 'optout'];
    if (tracker.mode !== mode) {
      throw failure(
        `CLIENT CACHING ${word} is only valid when tracking is enabled in ${mode.toUpperCase()} mode.`,
      );
    }
    tracker.isCachingToggled = true;
    client.reply.ok();
  },
};

const getRedirect: CommandSpec = {
  name: 'getredir',
  since: '6.0.0',
  arity: 2,
  reply: 'int',
  flags: CLIENT_FLAGS,
  summary: 'Tells which client gets the invalidations: 0 for this one, -1 if tracking is off.',
  run: (client) => client.reply.integer(trackerOf(client)?.redirect ?? -1),
};

function flagsOf({ mode, isCachingToggled, noLoop, isRedirectBroken }: Tracker): string[] {
  const caching = mode === 'optin' ? 'caching-yes' : 'caching-no';
  const flags = [
    'on',
    mode !== 'reads' && mode,
    isCachingToggled && caching,
    noLoop && 'noloop',
    isRedirectBroken && 'broken_redirect',
  ];
  return flags.filter((flag) => flag !== false);
}

const trackingInfo: CommandSpec = {
  name: 'trackinginfo',
  since: '6.2.0',
  arity: 2,
  reply: 'any[]',
  flags: CLIENT_FLAGS,
  summary: "Describes the connection's tracking.",
  run(client) {
    const tracker = trackerOf(client);
    replyTree(client.reply, {
      flags: new Set(tracker === undefined ? ['off'] : flagsOf(tracker)),
      redirect: tracker?.redirect ?? -1,
      prefixes: tracker?.prefixes ?? [],
    });
  },
};

export const trackingSubcommands = [tracking, caching, getRedirect, trackingInfo];
