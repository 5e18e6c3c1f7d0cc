import type { Catalog, Command, Setting } from '@russet/keyspace/host';
import { engine, server, storage } from './catalogs';
import { type Atom, parseReply, type Shape } from './reply-shape';

const GENERATED = '// biome-ignore-all format: written by `npm run docs:reference`';
const FOLDER = 'packages/keyspace/src/typing';

const ATOM_TYPES: Record<Atom, string> = {
  ok: "'OK'",
  status: 'string',
  text: 'Text',
  int: 'number',
  null: 'null',
  error: 'ReplyError',
  any: 'Reply<Text>',
  subcommand: 'never',
};

const quoted = (word: string) => `'${word}'`;
const propertyOf = (name: string) => (/^\w+$/.test(name) ? name : quoted(name));
const block = (lines: string[]) => `{\n${lines.join('\n').replace(/^/gm, '  ')}\n}`;

function shapeType(shape: Shape): string {
  if (shape.kind === 'atom') return ATOM_TYPES[shape.atom];
  if (shape.kind === 'union') return shape.choices.map(shapeType).join(' | ');
  const { first, rest } = shape;
  const many = rest && (rest.kind === 'union' ? `(${shapeType(rest)})[]` : `${shapeType(rest)}[]`);
  if (many && first.length === 0) return many;
  return `[${[...first.map(shapeType), ...(many ? [`...${many}`] : [])].join(', ')}]`;
}

function replyType({ spec, arity }: Command): string {
  const { cases, otherwise } = parseReply(spec.reply);
  return cases.reduceRight((rest, { when: { options, before }, shape }) => {
    const replies = `${shapeType(shape)}, ${rest}`;
    if (options.length === 0) return `IfMore<${-arity}, ${replies}>`;
    const end = before === undefined ? '' : `, ${before === 'number' ? 'Whole' : quoted(before)}`;
    return `IfOption<${-arity}, ${options.map(quoted).join(' | ')}, ${replies}${end}>`;
  }, shapeType(otherwise));
}

function commandTable(commands: Command[]): string {
  return block(
    commands.map((command) => {
      const { name, run, subcommands } = command;
      const alone = run === undefined ? '' : `, ${replyType(command)}`;
      const type =
        subcommands.length > 0 ? `Subcommands<${commandTable(subcommands)}${alone}>` : replyType(command);
      return `${propertyOf(name.toUpperCase())}: ${type};`;
    }),
  );
}

function commandsFile(): string {
  return `${GENERATED}

import type { Reply } from '../embed/reply';
import type { ReplyError } from '../errors';
import type { Whole } from './config';
import type { IfMore, IfOption, Subcommands } from './variants';

/** The reply of each command, by its name in upper case. \`Text\` is a bulk string. An extension adds its own. */
export interface Commands<Text> ${commandTable(server.commands)}
`;
}

function valueType({ type: { takes }, default: value }: Setting): string {
  if (takes === 'size') return 'Size';
  if (takes === 'release') return 'Release';
  if (takes !== undefined)
    return [...takes.map(quoted), ...(takes.includes('yes') ? ['boolean'] : [])].join(' | ');
  if (typeof value === 'boolean') return 'YesOrNo';
  if (typeof value === 'number') return 'Whole';
  return typeof value === 'string' ? 'string' : 'string | number';
}

function settingsTable(catalog: Catalog, inherited?: Catalog): string {
  const own = [...catalog.settings].filter(
    ([name, { ignored }]) => !ignored && !inherited?.settings.has(name),
  );
  return block(own.map(([name, setting]) => `${propertyOf(name)}: ${valueType(setting)};`));
}

function settingsFile(): string {
  return `${GENERATED}

import type { Release, Size, Whole, YesOrNo } from './config';

/** The settings of \`createEngine\`. An extension adds its own. */
export interface EngineSettings ${settingsTable(engine)}

/** The settings of \`openEngine\`. */
export interface StorageSettings extends EngineSettings ${settingsTable(storage, engine)}

/** The settings of \`startServer\`. */
export interface ServerSettings extends StorageSettings ${settingsTable(server, storage)}
`;
}

/** The text of each file, by its path in the repository. */
export function typeFiles(): Record<string, string> {
  return {
    [`${FOLDER}/commands.generated.ts`]: commandsFile(),
    [`${FOLDER}/settings.generated.ts`]: settingsFile(),
  };
}
