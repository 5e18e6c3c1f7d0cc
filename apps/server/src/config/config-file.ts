import { type Core, failure, type Setting, Users, words } from '@russet/keyspace/host';
import { aclFile, userLine } from './acl-file';
import { parseLine, readLines } from './directives';
import { quoteWord, replaceLines } from './replace-file';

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
    const isOutdated = (line: string) => {
      const name = parseLine(line, this.path)?.name ?? '';
      return name === 'user' || catalog.settings.has(name);
    };
    const kept = readLines(this.path, 'config file').filter((line) => !isOutdated(line));
    const given = [...new Set(catalog.settings.values())].filter((setting) => config.isSet(setting));
    const users = config.get(aclFile) === '' ? this.core.use(Users).all().map(userLine) : [];
    return [kept.join('\n').trimEnd(), ...given.flatMap((setting) => this.linesFor(setting)), ...users];
  }

  private linesFor(setting: Setting): string[] {
    const text = this.core.config.format(setting);
    const line = [
      setting.name,
      ...(setting.multiword && text !== '' ? words(text) : [text]).map(quoteWord),
    ].join(' ');
    // Save points add up, so those of an included file are cleared first.
    return setting.name === 'save' && text !== '' ? ['save ""', line] : [line];
  }
}
