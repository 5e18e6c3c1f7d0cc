import { Slice } from '@russet/bytes';
import type { Feature } from '../catalog/catalog';
import { type CommandSpec, words } from '../catalog/command';
import { keysCountedAt, keysFrom } from '../catalog/key-specs';
import { integer, oneOf, type Setting, SettingError, type SettingType, YES_OR_NO } from '../config/setting';
import type { Database } from '../data/database';
import type { Entry } from '../data/entry';
import { CommandError, SYNTAX_ERROR } from '../errors';
import { type Version, versionNumber } from '../version';
import { ExtensionCall } from './call';
import { ExtensionDefinition } from './definition';
import { Host } from './host';
import type { Extension, ExtensionCommand, ExtensionSetting } from './interface';
import { ExtensionValue } from './value';

/** An extension as one more feature, from which the rest of the engine follows. No Redis before `since` has it. */
export function featureOf(extension: Extension, since: Version = '1.0.0'): Feature {
  const { name, version = 1, commands = [], types = [], settings = [] } = extension;
  const category = checkedName(name, 'an extension');
  const specs = commands.map((command) => commandOf(command, category, since));
  const followsKeys = types.some(({ placed }) => placed !== undefined);
  return {
    group: 'module',
    extension: { name, version, since },
    categories: specs.flatMap(({ categories, onlyCategories }) => words(onlyCategories ?? categories)),
    commands: specs,
    types: types.map((type) => new ExtensionDefinition(type)),
    settings: settings.map(settingOf),
    start: followsKeys ? ({ hooks }) => hooks.collectionStored.listen(place) : undefined,
  };
}

function place(_: Database, key: Slice, { object }: Entry): void {
  if (object instanceof ExtensionValue) object.place(key);
}

/** Names go into replies, ACL rules and redis.conf as they are. */
function checkedName(name: unknown, owner: string): string {
  if (typeof name === 'string' && /^[\w.:-]+$/.test(name)) return name.toLowerCase();
  throw new TypeError(`The name of ${owner} must be of letters, digits and . : - _, which '${name}' is not`);
}

function commandOf(command: ExtensionCommand, category: string, oldest: Version): CommandSpec {
  const { arity, flags = '', keys = [], since } = command;
  const name = checkedName(command.name, 'a command');
  if (!Number.isInteger(arity) || arity === 0) throw new TypeError(`The command ${name} has no arity`);
  const writes = words(flags).includes('write');
  const usualKeyFlags = writes ? 'RW access update' : 'RO access';
  const event = command.event ?? name;
  return {
    name,
    shownName: command.shownName?.toLowerCase() === name ? command.shownName : undefined,
    since: since !== undefined && versionNumber(since) > versionNumber(oldest) ? since : oldest,
    additions: command.additions?.map(({ since, options, error }) => ({
      since,
      options,
      refusal: () => (error === undefined ? SYNTAX_ERROR : new CommandError(error)),
    })),
    arity,
    flags: `${flags} module`,
    shownFlags: command.shownFlags && `${command.shownFlags} module`,
    categories: category,
    onlyCategories: command.categories,
    tips: command.tips,
    keys: keys.map((spec) => {
      const { flags = usualKeyFlags } = spec;
      if ('countAt' in spec) return keysCountedAt(spec.countAt, flags);
      const { first, last = first, step } = spec;
      return keysFrom(first, flags, { last: last < 0 ? last : last - first, step });
    }),
    syntax: command.syntax,
    reply: command.reply ?? 'any',
    summary: command.summary,
    run: (client, args) => new ExtensionCall(client, args, writes).run(command, event),
  };
}

function settingOf(setting: ExtensionSetting<unknown>): Setting {
  const { name, fixed, verify, summary } = setting;
  return {
    name: checkedName(name, 'a setting'),
    type: typeOf(setting),
    default: setting.default,
    access: fixed ? 'startup' : undefined,
    summary,
    apply: verify && ((core, value) => refusingErrors(() => verify(value, core.use(Host)))),
  };
}

function refusingErrors<Result>(check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    throw new SettingError(Slice.from((error as Error).message).latin1());
  }
}

function typeOf(setting: ExtensionSetting<unknown>): SettingType<unknown> {
  const { default: value, min = 0, max, choices, parse, format = String } = setting;
  if (choices !== undefined) return oneOf(...choices);
  if (parse === undefined && typeof value === 'number') return integer(min, max);
  if (parse === undefined && typeof value === 'boolean') return YES_OR_NO;
  return {
    parse(bytes) {
      const text = String(Slice.fromLatin1(bytes));
      return parse === undefined ? text : refusingErrors(() => parse(text));
    },
    format: (current) => Slice.from(format(current)).latin1(),
  };
}
