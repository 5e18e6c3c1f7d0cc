import type { Slice } from '@russet/bytes';
import type { CommandSpec } from '../../catalog/command';
import { Executor, type ProgramKind } from './executor';

/** Either way the memory goes back to the system in one piece. */
export function hasValidFlushMode(args: Slice[]): boolean {
  return args.length === 2 || (args.length === 3 && (args[2].is('sync') || args[2].is('async')));
}

export function killSubcommand(kind: ProgramKind): CommandSpec {
  return {
    name: 'kill',
    since: kind === 'function' ? '7.0.0' : '2.6.0',
    arity: 2,
    reply: 'ok',
    flags: 'noscript allow_busy',
    tips: 'request_policy:all_shards response_policy:one_succeeded',
    summary: `Ends the ${kind} that keeps the server busy, unless it has written.`,
    run({ core, reply }) {
      core.use(Executor).kill(kind);
      reply.ok();
    },
  };
}
