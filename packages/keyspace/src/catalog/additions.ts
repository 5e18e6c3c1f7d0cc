import type { Slice } from '@russet/bytes';
import { quoted } from '../arguments';
import { type CommandError, failure } from '../errors';
import type { Client } from '../runtime/client';
import type { Version } from '../version';

/** The arguments of a call by the words of its syntax: `NX`, or `id`. Of several with one name, the first. */
export type NamedArguments = ReadonlyMap<string, Slice>;

/** Options, or a form of call, that a command has gained since Redis 6.2. */
export interface Addition {
  since: Version;
  /** As the command's syntax spells them, separated by spaces. */
  options?: string;
  /** For a form that no single option marks. */
  isUsed?(args: Slice[], named: NamedArguments, client: Client): boolean;
  arityBefore?: number;
  /** What Redis replied before, if not `syntax error`. */
  refusal?(args: Slice[]): CommandError;
}

/** Redis 6.2 has no arity for a subcommand, and gives this for any call that it cannot place. */
export function unplacedSubcommand([command, subcommand]: Slice[]): CommandError {
  const help = `Try ${quoted(command).toUpperCase()} HELP.`;
  return failure(`Unknown subcommand or wrong number of arguments for '${quoted(subcommand, 128)}'. ${help}`);
}
