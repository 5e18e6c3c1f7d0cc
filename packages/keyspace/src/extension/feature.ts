import { Slice } from '@russet/bytes';
import type { Feature } from '../catalog/catalog';
import { type CommandSpec, words } from '../catalog/command';
import { keysFrom } from '../catalog/key-specs';
import { integer, type Setting, type SettingType, YES_OR_NO } from '../config/setting';
import { ExtensionCall } from './call';
import type { Extension, ExtensionCommand, ExtensionSetting } from './interface';
import { ExtensionDefinition } from './value';

const UTF8: SettingType<string> = {
  parse: (text) => String(Slice.fromLatin1(text)),
  format: (value) => Slice.from(value).latin1(),
};

/** An extension as one more feature, from which the rest of the engine follows. */
export function featureOf({ name, commands = [], types = [], settings = [] }: Extension): Feature {
  const category = checkedName(name, 'an extension');
  return {
    group: 'module',
    extension: name,
    categories: [category],
    commands: commands.map((command) => commandOf(command, category)),
    types: types.map((type) => new ExtensionDefinition(type)),
    settings: settings.map(settingOf),
  };
}

/** Names go into replies, ACL rules and redis.conf as they are. */
function checkedName(name: unknown, owner: string): string {
  if (typeof name === 'string' && /^[\w.:-]+$/.test(name)) return name.toLowerCase();
  throw new TypeError(`The name of ${owner} must be of letters, digits and . : - _, which '${name}' is not`);
}

function commandOf(command: ExtensionCommand, category: string): CommandSpec {
  const { arity, flags, keys = [], syntax, summary } = command;
  const name = checkedName(command.name, 'a command');
  if (!Number.isInteger(arity) || arity === 0) throw new TypeError(`The command ${name} has no arity`);
  const writes = words(flags).includes('write');
  const usualKeyFlags = writes ? 'RW access update' : 'RO access';
  return {
    name,
    // Like a module's, it is there whatever the version.
    since: '1.0.0',
    arity,
    flags,
    categories: category,
    keys: keys.map(({ first, last = first, step, flags = usualKeyFlags }) =>
      keysFrom(first, flags, { last: last < 0 ? last : last - first, step }),
    ),
    syntax,
    reply: 'any',
    summary,
    run: (client, args) => new ExtensionCall(client, name, writes).run(command, args),
  };
}

function settingOf({ name, default: value, min = 0, max, summary }: ExtensionSetting): Setting {
  const type = typeof value === 'number' ? integer(min, max) : typeof value === 'boolean' ? YES_OR_NO : UTF8;
  return { name: checkedName(name, 'a setting'), type, default: value, summary };
}
