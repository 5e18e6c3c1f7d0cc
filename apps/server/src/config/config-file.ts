import { resolve } from 'node:path';
import { type Core, failure, type Setting, Users, words } from '@russet/keyspace/host';
import { dir, nativeText, quoteWord, settingText } from '@russet/storage';
import { aclFile, buildUsers, userLine } from './acl-file';
import { parseLine, readIncluded } from './directives';
import { readLines, replaceLines } from './lines';
import { renameCommand } from './rename-command';

/** Before 7.0, Redis takes no more than these. */
const WORDS_PER_LINE: Record<string, number> = { save: 2, 'client-output-buffer-limit': 4 };

/** The file that a server was started with, for CONFIG REWRITE. */
export class ConfigFile {
  path = '';

  constructor(private readonly core: Core) {
    core.config.rewriteFile = () => {
      try {
        replaceLines(this.path, this.rewritten());
      } catch (error) {
        throw failure(`Rewriting config file: ${(error as Error).message}`);
      }
    };
  }

  /** Comments and renames stay. The present values go last, where they win over any included file. */
  private rewritten(): string[] {
    const { catalog, config } = this.core;
    const lines = readLines(this.path, 'config file');
    const names = lines.map((line) => parseLine(line, this.path)?.name ?? '');
    const lastInclude = names.lastIndexOf('include');
    const isOutdated = (name: string) =>
      name === 'user' || (catalog.settings.has(name) && name !== renameCommand.name);
    // The path of an include starts from the dir before it.
    const kept = lines.filter((_, i) => !isOutdated(names[i]) || (names[i] === 'dir' && i < lastInclude));
    // Redis goes to `dir` at that line, and may open a file at the line that names it.
    const given = [...new Set([dir, ...catalog.settings.values()])].filter((each) => config.isSet(each));
    return [
      kept.join('\n').trimEnd(),
      ...given.flatMap((setting) => this.linesFor(setting, lastInclude >= 0)),
      ...this.userLines(),
    ];
  }

  /** In a form that Redis reads too. */
  private linesFor(setting: Setting, hasIncludes: boolean): string[] {
    const { name } = setting;
    const text = this.core.config.format(setting);
    const line = (values: string[]) => [name, ...values.map(quoteWord)].join(' ');
    if (setting === renameCommand) return [];
    if (setting === dir) return [line([settingText(resolve(nativeText(text)))])];
    if (name === 'replicaof' && text === '') return hasIncludes ? ['replicaof no one'] : [];
    if (!setting.multiword || text === '') return [line([text])];
    const values = words(text);
    // Save points add up, so those of an included file are cleared first.
    const lines = name === 'save' ? ['save ""'] : [];
    while (values.length > 0) lines.push(line(values.splice(0, WORDS_PER_LINE[name] ?? values.length)));
    return lines;
  }

  /** No user can be declared twice, so those of included files are left to them. */
  private userLines(): string[] {
    const { core } = this;
    if (core.config.get(aclFile) !== '') return [];
    const users = core.use(Users);
    const included = buildUsers(
      core,
      readIncluded(this.path).filter(({ name }) => name === 'user'),
    );
    const changed = included.find((user) => `${user}` !== `${users.get(user.name)}`);
    if (changed !== undefined)
      throw new Error(`the user '${changed.name}' has changed, but is declared in an included file`);
    return users
      .all()
      .filter((user) => !included.some(({ name }) => name === user.name))
      .map(userLine);
  }
}
