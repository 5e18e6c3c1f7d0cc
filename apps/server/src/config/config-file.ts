import { type Core, failure, type Setting, Users, words } from '@russet/keyspace/host';
import { quoteWord } from '@russet/storage';
import { aclFile, userLine } from './acl-file';
import { parseLine } from './directives';
import { readLines, replaceLines } from './lines';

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

  /** Comments and ignored settings stay. The present values go last, where they win over any included file. */
  private rewritten(): string[] {
    const { catalog, config } = this.core;
    const lines = readLines(this.path, 'config file');
    const names = lines.map((line) => parseLine(line, this.path)?.name ?? '');
    const lastInclude = names.lastIndexOf('include');
    const isOutdated = (name: string) => name === 'user' || catalog.settings.has(name);
    // The path of an include starts from the dir before it.
    const kept = lines.filter((_, i) => !isOutdated(names[i]) || (names[i] === 'dir' && i < lastInclude));
    const given = [...new Set(catalog.settings.values())].filter((setting) => config.isSet(setting));
    const users = config.get(aclFile) === '' ? this.core.use(Users).all().map(userLine) : [];
    return [kept.join('\n').trimEnd(), ...given.flatMap((setting) => this.linesFor(setting)), ...users];
  }

  private linesFor(setting: Setting): string[] {
    const text = this.core.config.format(setting);
    const values = setting.multiword && text !== '' ? words(text) : [text];
    const line = [setting.name, ...values.map(quoteWord)].join(' ');
    // Save points add up, so those of an included file are cleared first.
    return setting.name === 'save' && text !== '' ? ['save ""', line] : [line];
  }
}
