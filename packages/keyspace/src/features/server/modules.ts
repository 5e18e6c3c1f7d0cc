import type { Feature } from '../../catalog/catalog';
import type { CommandSpec } from '../../catalog/command';
import { Offer } from '../../catalog/offer';
import { failure } from '../../errors';
import type { Core } from '../../runtime/core';
import { replyTree } from '../../tree-reply';

const NOT_ALLOWED = failure(
  'MODULE command not allowed. Russet loads no modules; an extension is given to it when it starts.',
);

/** Extensions stand where Redis has modules. */
export function modulesOf(core: Core) {
  return core.catalog.features.flatMap(({ extension }) =>
    extension === undefined || core.peek(Offer)?.predates(extension.since)
      ? []
      : { name: extension.name, ver: extension.version, path: '', args: [] },
  );
}

function refused(spec: Pick<CommandSpec, 'name' | 'since' | 'arity' | 'syntax'>): CommandSpec {
  return {
    ...spec,
    flags: 'admin noscript no_async_loading',
    reply: 'ok',
    summary: 'Refused, as by a Redis without `enable-module-command`.',
    run() {
      throw NOT_ALLOWED;
    },
  };
}

const subcommands: CommandSpec[] = [
  {
    name: 'list',
    since: '4.0.0',
    arity: 2,
    flags: 'admin noscript',
    tips: 'nondeterministic_output_order',
    reply: 'any[]',
    summary: 'Lists the extensions.',
    run: ({ core, reply }) => replyTree(reply, modulesOf(core)),
  },
  refused({ name: 'load', since: '4.0.0', arity: -3, syntax: 'path [arg [arg ...]]' }),
  refused({
    name: 'loadex',
    since: '7.0.0',
    arity: -3,
    syntax: 'path [CONFIG name value [CONFIG name value ...]] [ARGS args [args ...]]',
  }),
  refused({ name: 'unload', since: '4.0.0', arity: 3, syntax: 'name' }),
];

export const modules: Feature = {
  group: 'server',
  commands: [
    {
      name: 'module',
      since: '4.0.0',
      arity: -2,
      reply: 'subcommand',
      summary: 'Lists the extensions, which stand where Redis has modules.',
      subcommands,
    },
  ],
};
