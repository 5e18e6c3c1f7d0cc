import {
  type Core,
  type Feature,
  failure,
  RuleError,
  type Setting,
  SettingError,
  setting,
  TEXT,
  type User,
  Users,
  words,
} from '@russet/keyspace/host';
import { nativeText, quoteWord } from '@russet/storage';
import { StartupError } from '../startup-error';
import type { Directive } from './directives';
import { readLines, replaceLines } from './lines';
import { pathOf } from './paths';

export const aclFile: Setting<string> = setting({
  name: 'aclfile',
  type: TEXT,
  default: '',
  access: 'startup',
  summary: 'A file of users, read at start-up and by ACL LOAD, and written by ACL SAVE.',
  apply(core, name) {
    if (name === '') return;
    const path = pathOf(core, aclFile);
    const load = () => core.use(Users).replaceAll(buildUsers(core, readAclFile(path)));
    const save = () => replaceLines(path, core.use(Users).all().map(String));
    core.use(Users).file = {
      load: () => rethrowing(load, (cause) => failure(`${cause}. The users are unchanged.`)),
      save: () => rethrowing(save, (cause) => failure(`Could not save the ACL file: ${cause}`)),
    };
    rethrowing(load, (cause) => new SettingError(cause));
  },
});

export const aclFiles: Feature = { group: 'server', settings: [aclFile] };

function rethrowing(work: () => void, wrap: (cause: string) => unknown): void {
  try {
    work();
  } catch (error) {
    throw wrap((error as Error).message);
  }
}

/** Unlike redis.conf, an ACL file has no quoting: a password may hold quotes. */
function readAclFile(path: string): Directive[] {
  return readLines(path, 'ACL file').flatMap((line, index) => {
    const [name, ...values] = words(line.replaceAll('\t', ' '));
    return name === undefined || name.startsWith('#')
      ? []
      : { name: name.toLowerCase(), values, origin: `${path}, line ${index + 1}` };
  });
}

/** Rules for commands, keys, channels and databases. Any other word may be a password, or part of one. */
const PERMISSION =
  /^([+-]@?[\w.:|-]+|(%[rw]*)?~.*|&.*|db=[\d,]*|(all|reset|no)(keys|channels|commands|dbs))$/i;

function nameOf(rule: unknown): string {
  const parts = typeof rule === 'string' ? words(rule.replace(/^\(|\)$/g, '')) : [];
  return parts.length > 0 && parts.every((part) => PERMISSION.test(part))
    ? ` '${nativeText(`${rule}`)}'`
    : '';
}

export function buildUsers(core: Core, lines: Directive[]): User[] {
  const users = new Map<string, User>();
  for (const { name: keyword, values, origin } of lines) {
    const [name, ...rules] = values;
    if (keyword !== 'user' || name === undefined)
      throw new StartupError(`${origin}: a line must start with 'user' and a name`);
    if (users.has(name)) throw new StartupError(`${origin}: Duplicate user '${name}' found`);
    try {
      users.set(name, core.use(Users).build(name, rules));
    } catch (error) {
      if (!(error instanceof RuleError)) throw error;
      const reason = error.message.replace(/ starting at .*/s, '');
      throw new StartupError(`${origin}: bad rule${nameOf(error.cause)} for user '${name}': ${reason}`);
    }
  }
  return [...users.values()];
}

/** A user as a line of redis.conf. */
export function userLine(user: User): string {
  return words(String(user)).map(quoteWord).join(' ');
}
