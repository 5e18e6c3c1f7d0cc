#!/usr/bin/env node
import { closeSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { isatty } from 'node:tty';
import { ConfigError, Core, type LogLevel, REDIS_VERSION } from '@russet/keyspace/host';
import { dir, nativeText, settingText } from '@russet/storage';
import pino from 'pino';
import { version } from '../package.json';
import { applyDirectives } from './config/apply-directives';
import { ConfigFile } from './config/config-file';
import { type Directive, readCommandLine } from './config/directives';
import { pathOf } from './config/paths';
import { serverCatalog } from './features';
import { Listeners, port } from './network/listeners';
import { unixSocket } from './network/settings';
import { tlsPort } from './network/tls';
import { Shutdown, SIGNAL_SETTINGS } from './persistence/shutdown';
import { isLogged, logFile, pidFile } from './process/logging';
import { usage } from './process/usage';
import { collectDroppedPages, tuneCompiler } from './process/v8';
import { RussetServer } from './server';
import { StartupError } from './startup-error';
import { splitCommand } from './wrapper/command-line';
import { redisUrl } from './wrapper/redis-url';
import { LaunchError, runCommand } from './wrapper/run-command';

type Log = (level: LogLevel, message: string) => void;

function openLog(core: Core, descriptor: number): Log {
  const path = pathOf(core, logFile);
  try {
    const logger = pino(
      {
        level: 'debug',
        customLevels: { verbose: 25, notice: 35, warning: 45 },
        base: undefined,
        timestamp: pino.stdTimeFunctions.isoTime,
        formatters: { level: (level) => ({ level }) },
      },
      // A log that cannot be written, as on a full disk or a closed terminal, must not take the server with it.
      pino
        .destination({ dest: path || descriptor, sync: true, maxLength: 1024 * 1024 })
        .on('error', () => {}),
    );
    return (level, message) => isLogged(core, level) && logger[level](message);
  } catch (cause) {
    throw new StartupError(`Cannot open the log file: ${(cause as Error).message}`, { cause });
  }
}

function keepPidFile(core: Core): void {
  const path = pathOf(core, pidFile);
  if (path === '') return;
  try {
    writeFileSync(path, `${process.pid}\n`);
    process.on('exit', () => rmSync(path, { force: true }));
  } catch (error) {
    core.log('warning', `Cannot write the pid file: ${(error as Error).message}`);
  }
}

/** A folder that is missing is more likely a typing error than a wish to start with no data. */
function chooseFolder({ config }: Core): void {
  if (config.get(dir) === '') config.change([['dir', settingText(process.cwd())]]);
  const path = nativeText(config.get(dir));
  if (!existsSync(path)) throw new StartupError(`Cannot use ${path} as dir: there is no such directory`);
}

function shutDownOnSignals(core: Core): void {
  for (const [signal, manner] of Object.entries(SIGNAL_SETTINGS)) {
    process.on(signal, () => {
      if (core.isClosed) return;
      core.log('notice', `Received ${signal}, shutting down`);
      core.use(Shutdown).begin(core.config.get(manner));
    });
  }
}

/** As Redis does. Windows ends the process some seconds later anyway, so there it shuts down. */
function outliveTerminal(): void {
  process.on('SIGHUP', () => process.platform === 'win32' && process.emit('SIGTERM'));
  // Node restores its terminals' modes as it exits, and aborts if one has hung up.
  const terminals = [0, 1, 2].filter(isatty);
  process.on('exit', () => {
    for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
  });
}

/** Whether the settings name a folder, or ask for files in the default one. */
function wantsFiles(directives: Directive[]): boolean {
  const last = (setting: string) =>
    directives
      .filter(({ name }) => name === setting)
      .at(-1)
      ?.values.join('') ?? '';
  return last('dir') !== '' || last('save') !== '' || last('appendonly').toLowerCase() === 'yes';
}

/** Port 0 is none, as in Redis, but only where that leaves a way in. */
function wantsAnyPort({ config }: Core): boolean {
  return (
    !config.isSet(port) ||
    (config.get(port) === 0 && config.get(tlsPort) === 0 && config.get(unixSocket) === '')
  );
}

/** A server for one command has no files, no fixed port and little to say, unless it is told otherwise. */
async function start(
  flags: string[],
  isForCommand: boolean,
): Promise<{ core: Core; directives: Directive[] }> {
  let log: Log | undefined;
  const core = new Core(serverCatalog(), { log: (level, message) => log?.(level, message) });
  const { file, directives } = readCommandLine(flags);
  if (isForCommand) core.config.change([['loglevel', 'warning']]);
  const ignored = applyDirectives(core, directives);
  if (!isForCommand || wantsFiles(directives)) chooseFolder(core);
  if (file !== undefined) core.use(ConfigFile).path = file;
  log = openLog(core, isForCommand ? 2 : 1);
  if (ignored.length > 0) log('notice', `These settings do not apply to Russet: ${ignored.join(', ')}`);
  tuneCompiler();
  collectDroppedPages(core);
  await RussetServer.start(core, isForCommand && wantsAnyPort(core));
  keepPidFile(core);
  if (!isForCommand) shutDownOnSignals(core);
  log('notice', `Ready to accept connections at ${core.use(Listeners).addresses.join(' and ')}`);
  return { core, directives };
}

function finish(core: Core): void {
  try {
    core.use(Shutdown).force();
  } catch (cause) {
    throw new StartupError(`The data could not be saved: ${(cause as Error).message}`, { cause });
  }
}

async function main(argv: string[]): Promise<void> {
  const { flags, command } = splitCommand(argv);
  if (['-h', '--help'].includes(flags[0])) return console.log(usage(serverCatalog()));
  if (['-v', '--version'].includes(flags[0]))
    return console.log(`Russet server v=${version} redis_version=${REDIS_VERSION}`);
  outliveTerminal();
  const { core, directives } = await start(flags, command !== undefined);
  if (command !== undefined)
    process.exit(await runCommand(command, redisUrl(core, directives)).finally(() => finish(core)));
}

main(process.argv.slice(2)).catch((error: unknown) => {
  if (!(error instanceof StartupError || error instanceof ConfigError)) throw error;
  console.error(`russet-server: ${JSON.stringify(error.message).slice(1, -1).replaceAll('\\"', '"')}`);
  process.exit(error instanceof LaunchError ? error.status : 1);
});
