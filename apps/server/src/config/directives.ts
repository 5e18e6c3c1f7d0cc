import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { globMatches, Slice } from '@russet/bytes';
import { splitArguments } from '@russet/resp';
import { nativeText, settingText } from '@russet/storage';
import { StartupError } from '../startup-error';
import { readLines } from './lines';

/** One line of redis.conf, or one flag. Text has one byte per character. */
export interface Directive {
  /** In lower case. */
  name: string;
  values: string[];
  /** Where it was written, for errors. */
  origin: string;
}

/** All that a server is told to start with. */
export interface CommandLine {
  file: string | undefined;
  directives: Directive[];
}

const MAX_INCLUDE_DEPTH = 16;

/** Reads a file of directives, or standard input for 0. */
function readDirectives(file: string | 0): Directive[] {
  const label = file === 0 ? 'standard input' : file;
  return readLines(file, 'config file').flatMap(
    (line, index) => parseLine(line, `${label}, line ${index + 1}`) ?? [],
  );
}

export function splitWords(text: string, origin: string): string[] {
  const words = splitArguments(Slice.fromLatin1(text));
  if (words === undefined) throw new StartupError(`${origin}: unbalanced quotes`);
  return words.map((word) => word.latin1());
}

/** Undefined for a comment or a blank line. */
export function parseLine(line: string, origin: string): Directive | undefined {
  if (/^[ \t]*(#|$)/.test(line)) return undefined;
  const [name, ...values] = splitWords(line, origin);
  return name === undefined ? undefined : { name: name.toLowerCase(), values, origin };
}

/** Puts the directives of included files in the place of each `include`, whose path starts from the last `dir`. */
function expandIncludes(directives: Directive[], depth = 0, place = { dir: '' }): Directive[] {
  return directives.flatMap((directive) => {
    if (directive.name === 'dir') place.dir = nativeText(directive.values.join(''));
    if (directive.name !== 'include') return directive;
    if (directive.values.length !== 1) throw new StartupError(`${directive.origin}: include takes one path`);
    if (depth === MAX_INCLUDE_DEPTH)
      throw new StartupError(`${directive.origin}: files include each other without end`);
    return includedFiles(resolve(place.dir, nativeText(directive.values[0]))).flatMap((file) =>
      expandIncludes(readDirectives(file), depth + 1, place),
    );
  });
}

/** What the files that this one includes say. */
export function readIncluded(file: string): Directive[] {
  const own = readDirectives(file);
  return expandIncludes(own).filter((directive) => !own.includes(directive));
}

function includedFiles(path: string): string[] {
  if (!/[*?[]/.test(basename(path))) return [path];
  const pattern = Slice.from(basename(path));
  const names = existsSync(dirname(path)) ? readdirSync(dirname(path)).sort() : [];
  return names
    .filter((name) => globMatches(pattern, Slice.from(name)))
    .map((name) => join(dirname(path), name));
}

/** redis-server's command line: `[FILE] [-] [--name value ...] ...`, where later settings win. */
export function readCommandLine(argv: string[]): CommandLine {
  const file = argv[0] === undefined || argv[0].startsWith('-') ? undefined : resolve(argv[0]);
  const flags: Directive[] = [];
  let readsInput = false;
  for (let i = file === undefined ? 0 : 1; i < argv.length; i++) {
    const word = settingText(argv[i]);
    const last = flags.at(-1);
    // A flag's first value may itself start with two dashes. Only `--save` may go without one.
    const needsValue = last?.values.length === 0 && last.name !== 'save';
    if (word === '-' && !needsValue && (i <= 1 || i === argv.length - 1)) readsInput = true;
    else if (word.startsWith('--') && !needsValue) flags.push(parseFlag(word));
    else if (last !== undefined) last.values.push(word);
    else throw new StartupError(`Unexpected argument '${argv[i]}'; see --help`);
  }
  const fromFiles = [
    ...(file === undefined ? [] : readDirectives(file)),
    ...(readsInput ? readDirectives(0) : []),
  ];
  return { file, directives: expandIncludes([...fromFiles, ...flags]) };
}

function parseFlag(word: string): Directive {
  const directive = parseLine(word.slice(2).replace(/^([\w-]+)=/, '$1 '), 'The command line');
  if (directive === undefined) throw new StartupError(`Unexpected argument '${word}'; see --help`);
  return directive;
}
