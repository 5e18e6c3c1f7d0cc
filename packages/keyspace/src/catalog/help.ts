import type { ReplyWriter } from '@russet/resp';
import type { CommandSpec } from './command';
import { Offer } from './offer';

type Described = Pick<CommandSpec, 'name' | 'syntax' | 'summary'>;

const HELP: Described = { name: 'help', summary: 'Lists the subcommands.' };

/** Every command with subcommands gets HELP, written from their declarations. */
export function helpSubcommand({ name, since, categories, subcommands = [] }: CommandSpec): CommandSpec {
  const run: CommandSpec['run'] = ({ core, reply }) => {
    const offer = core.use(Offer);
    replyHelp(
      reply,
      name,
      subcommands.filter((each) => !offer.predates(each.since)),
    );
  };
  return { ...HELP, since, arity: 2, reply: 'status[]', flags: 'loading stale', categories, run };
}

export function replyHelp(reply: ReplyWriter, commandName: string, subcommands: readonly Described[]): void {
  const lines = [
    `${commandName.toUpperCase()} <subcommand> [<arg> [value] [opt] ...]. Subcommands are:`,
    ...[...subcommands, HELP].flatMap(({ name, syntax = '', summary }) => [
      `${name.toUpperCase()} ${syntax}`.trim(),
      `    ${summary}`,
    ]),
  ];
  reply.array(lines.length);
  for (const line of lines) reply.status(line);
}
