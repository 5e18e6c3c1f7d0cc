import { Slice } from '@russet/bytes';
import {
  type Command,
  type Core,
  type Feature,
  isAbsentCommand,
  Offer,
  SettingError,
  type SettingType,
  setting,
} from '@russet/keyspace/host';
import { splitArguments } from '@russet/resp';

type Rename = readonly [from: string, to: string];

const RENAMES: SettingType<readonly Rename[]> = {
  parse(text, earlier) {
    const names = splitArguments(Slice.fromLatin1(text))?.map((name) => name.latin1().toLowerCase());
    if (names === undefined || names.length % 2 !== 0)
      throw new SettingError('it takes a command and its new name, or "" for none');
    return [...earlier, ...names.flatMap((name, i): Rename[] => (i % 2 ? [] : [[name, names[i + 1]]]))];
  },
  // A new name is a secret.
  format: () => '',
};

export const renameCommand = setting<readonly Rename[]>({
  name: 'rename-command',
  type: RENAMES,
  default: [],
  access: 'startup',
  multiword: true,
  hidden: true,
  summary: 'A command and the name that clients must call it by; `""` takes it away. These add up.',
  apply(core, renames) {
    const names = finalNames(core, renames);
    core.use(Offer).rename(names);
    if (names.size > 0) core.use(RealNames);
  },
});

export const renaming: Feature = { group: 'server', settings: [renameCommand] };

/** Each rename starts from the names that those before it left. */
function finalNames({ catalog }: Core, renames: readonly Rename[]): Map<Command, string> {
  const byName = new Map(catalog.commands.map((command) => [command.name, command]));
  const names = new Map<Command, string>();
  for (const [from, to] of renames) {
    const command = byName.get(from);
    if (command === undefined && isAbsentCommand(from)) continue;
    if (command === undefined) throw new SettingError('there is no such command, or it has been renamed');
    byName.delete(from);
    if (byName.has(to)) throw new SettingError('another command has the new name');
    if (to !== '') byName.set(to, command);
    names.set(command, to);
  }
  return names;
}

/** Puts a command's own name in the feed, so that the AOF and replicas do not depend on the renames. */
class RealNames {
  private calledAs: Slice | undefined = undefined;
  private name = '';

  constructor({ hooks, feed }: Core) {
    hooks.commandStarting.listen((_, command, args) => {
      this.calledAs = args[0];
      this.name = (command.parent ?? command).name;
    });
    feed.respell = (args) =>
      args[0] === this.calledAs && !this.calledAs.is(this.name) ? [this.name, ...args.slice(1)] : args;
  }
}
