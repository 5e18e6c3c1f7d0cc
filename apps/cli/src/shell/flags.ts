import { Command, Option } from 'commander';
import { version } from '../../package.json';
import { type ConnectionFlags, withConnectionFlags } from '../common/connection-flags';
import { duration, integerIn } from '../common/flag-values';

export interface ShellFlags extends ConnectionFlags {
  embedded?: boolean;
  /** The RDB file that the embedded engine starts from. */
  file?: string;
  resp2?: boolean;
  resp3?: boolean;
  followRedirects?: boolean;
  verbose?: boolean;
  stdin?: boolean;
  stdinTag?: string;
  quotedInput?: boolean;
  repeat: number;
  interval: number;
  stopOnError?: boolean;
  raw?: boolean;
  csv?: boolean;
  json?: boolean;
  quotedJson?: boolean;
  delimiter?: string;
  replyDelimiter?: string;
  scan?: boolean;
  pattern?: string;
  count?: number;
  pipe?: boolean;
  pipeTimeout: number;
  eval?: string;
  stat?: boolean;
  latency?: boolean;
  bigkeys?: boolean;
  memkeys?: boolean;
  memkeysSamples?: number;
  rdb?: string;
  functionsRdb?: string;
}

const MODES = ['scan', 'pipe', 'eval', 'stat', 'latency', 'bigkeys', 'memkeys', 'rdb', 'functionsRdb'];

/** A flag that excludes the other modes. */
function mode(flag: string, description: string): Option {
  const option = new Option(flag, description);
  return option.conflicts(MODES.filter((name) => name !== option.attributeName()));
}

function shellCommand(): Command {
  const embedded = new Option(
    '--embedded',
    'use an engine in this process; `--embedded FILE.rdb` starts it from a file',
  );
  return withConnectionFlags(new Command('russet'))
    .usage('[options] [command [argument ...]]')
    .description(
      'A shell for Russet and Redis. With no command, it reads them from the terminal or standard input.',
    )
    .argument('[command...]')
    .passThroughOptions()
    .version(version, '-v, --version', 'show the version')
    .addOption(embedded.conflicts(['host', 'port', 'socket', 'url']))
    .option('-2, --resp2', 'speak RESP2 (the default, except with --json)')
    .addOption(new Option('-3, --resp3', 'speak RESP3').conflicts('resp2'))
    .option('-c, --follow-redirects', "follow a cluster's MOVED and ASK")
    .option('--verbose', 'report connections and redirections on standard error')
    .option('-x, --stdin', 'read the last argument from standard input')
    .addOption(
      new Option(
        '-X, --stdin-tag <tag>',
        'read the first argument that is <tag> from standard input',
      ).conflicts('stdin'),
    )
    .option('--quoted-input', 'read quotes and escapes such as "\\xff" in the arguments')
    .option('-r, --repeat <times>', 'repeat the command; -1 is for ever', integerIn(-1), 1)
    .option(
      '-i, --interval <seconds>',
      'wait between repeats, lines of --stat or pages of a scan; how long --latency samples',
      duration,
      0,
    )
    .option('-e, --stop-on-error', 'write an error reply to standard error, and stop there')
    .optionsGroup('Output:')
    .option('--raw', 'bare bytes (the default for a pipe)')
    .option('--no-raw', 'quoted and numbered (the default for a terminal)')
    .addOption(new Option('--csv', 'one CSV line for each reply').conflicts(['json', 'quotedJson']))
    .option('--json', 'one JSON line for each reply')
    .option('--quoted-json', 'as --json, with strings escaped into ASCII')
    .option('-d, --delimiter <text>', 'between the items of a raw reply (default: newline)')
    .option('-D, --reply-delimiter <text>', 'after a raw reply (default: newline)')
    .optionsGroup('Modes:')
    .addOption(mode('--scan', 'list the keys, with SCAN'))
    .addOption(mode('--bigkeys', 'find the key of each type with the most elements'))
    .addOption(mode('--memkeys', 'find the key of each type that takes the most memory'))
    .addOption(
      new Option('--memkeys-samples <elements>', 'as --memkeys, measuring this many of each key; 0 is all')
        .argParser(integerIn(0))
        .implies({ memkeys: true }),
    )
    .option('--pattern <glob>', 'with a scan: only keys that match')
    .option('--count <keys>', 'with a scan: keys to ask for at a time', integerIn(1))
    .addOption(mode('--pipe', 'stream raw commands from standard input'))
    .addOption(
      new Option('--pipe-timeout <seconds>', 'with --pipe: longest wait for a reply')
        .argParser(duration)
        .default(30_000, '30'),
    )
    .addOption(mode('--eval <file>', 'run a Lua script: --eval script.lua key ... , argument ...'))
    .addOption(mode('--stat', "print a line of the server's figures each second"))
    .addOption(mode('--latency', 'time PING, in milliseconds'))
    .addOption(mode('--rdb <file>', "save the server's data as an RDB file; - is standard output"))
    .addOption(mode('--functions-rdb <file>', 'as --rdb, with only the function libraries'));
}

/** Flags end at the first other word, so `russet LRANGE list 0 -1` needs no escaping. */
export function parseShellFlags(args: string[], subcommands: Map<string, { summary: string }>) {
  const summaries = [...subcommands].map(([name, { summary }]) => `  russet ${name.padEnd(8)} ${summary}`);
  const tools = `\nTools, each with its own --help:\n${summaries.join('\n')}`;
  const parse = (given: string[]) => {
    const command = shellCommand().addHelpText('after', tools).parse(given, { from: 'user' });
    if (command.args.join(' ') === 'help') command.help();
    return { flags: command.opts<ShellFlags>(), words: command.args };
  };
  const { flags, words } = parse(args);
  // After --embedded, a word that cannot be the name of a command is the file, and more flags may follow it.
  if (!flags.embedded || !/[./\\]/.test(words[0] ?? '')) return { flags, words };
  const rest = parse([...args.slice(0, -words.length), ...words.slice(1)]);
  return { flags: { ...rest.flags, file: words[0] }, words: rest.words };
}
