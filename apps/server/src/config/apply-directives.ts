import { ConfigError, type Core, Users } from '@russet/keyspace/host';
import { nativeText } from '@russet/storage';
import { StartupError } from '../startup-error';
import { aclFile, buildUsers } from './acl-file';
import type { Directive } from './directives';
import { isInapplicable, refusalOf } from './inapplicable';

/** Configures a new engine, and returns the names of the settings that mean nothing to Russet. */
export function applyDirectives(core: Core, directives: Directive[]): string[] {
  const ignored = new Set<string>();
  let savePoints: string[] = [];
  for (const { name, values, origin } of inOrder(directives)) {
    const fail = (reason: string) =>
      new StartupError(`${origin}: bad setting '${nativeText(name)}': ${reason}`);
    const setting = core.catalog.settings.get(name);
    if (setting === undefined) {
      const refusal =
        refusalOf(name, values) ?? (isInapplicable(name) ? undefined : 'there is no such setting');
      if (refusal !== undefined) throw fail(refusal);
      ignored.add(name);
      continue;
    }
    if (values.length !== 1 && !setting.multiword) throw fail(`it takes one value, not ${values.length}`);
    // Alone among the settings, `save` lines add up; an empty one clears them.
    if (name === 'save') savePoints = values.join('') === '' ? [] : [...savePoints, ...values];
    try {
      core.config.change([[name, (name === 'save' ? savePoints : values).join(' ')]]);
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
