import { ConfigError, type Core, Users } from '@russet/keyspace/host';
import { nativeText, quoteWord } from '@russet/storage';
import { StartupError } from '../startup-error';
import { aclFile, buildUsers } from './acl-file';
import { type Directive, splitWords } from './directives';
import { LOAD_MODULE, standInFor } from './load-module';
import { renameCommand } from './rename-command';

/** Configures a new engine, and returns the names of the settings that mean nothing to Russet. */
export function applyDirectives(core: Core, directives: Directive[]): string[] {
  const ignored = new Set<string>();
  let savePoints: string[] = [];
  for (const directive of inOrder(directives)) {
    const { name, values: given, origin } = directive;
    if (name === LOAD_MODULE) {
      if (standInFor(directive) === undefined) ignored.add(`${name} of search`);
      continue;
    }
    const fail = (reason: string) =>
      new StartupError(`${origin}: bad setting '${nativeText(name)}': ${reason}`);
    const setting = core.catalog.settings.get(name);
    if (setting === undefined) throw fail('there is no such setting');
    if (given.length !== 1 && !setting.multiword) throw fail(`it takes one value, not ${given.length}`);
    if (setting.ignored) ignored.add(name);
    // As in Redis, several words may come as one value, with quotes of their own that no shell took off.
    const values = setting.multiword && given.length === 1 ? splitWords(given[0], origin) : given;
    // `save` lines add up; an empty one clears them.
    if (name === 'save') savePoints = values.join('') === '' ? [] : [...savePoints, ...values];
    if (setting === renameCommand && values.length !== 2)
      throw fail('it takes a command and its new name, or "" for none');
    const words = name === 'save' ? savePoints : setting === renameCommand ? values.map(quoteName) : values;
    try {
      core.config.change([[name, words.join(' ')]]);
    } catch (error) {
      throw error instanceof ConfigError ? fail(error.reason) : error;
    }
  }
  const userLines = directives.filter(({ name }) => name === 'user');
  if (userLines.length > 0 && core.config.get(aclFile) !== '') {
    throw new StartupError(
      `${userLines[0].origin}: users go in the aclfile or in the config file, not in both`,
    );
  }
  for (const user of buildUsers(core, userLines)) core.use(Users).install(user);
  return [...ignored];
}

/** Users come last, since other settings affect them, and what they say of the default user wins. */
function inOrder(directives: Directive[]): Directive[] {
  const rank = ({ name }: Directive) => ['requirepass', 'aclfile'].indexOf(name);
  return directives.filter(({ name }) => name !== 'user').sort((a, b) => rank(a) - rank(b));
}

/** A pair of quotes that no shell took off is meant as no name, and would be an easy one to guess. */
function quoteName(name: string): string {
  return quoteWord(name.replace(/^(""|'')$/, ''));
}
