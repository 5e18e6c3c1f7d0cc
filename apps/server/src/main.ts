#!/usr/bin/env node
import { closeSync, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isatty } from 'node:tty';
import { ConfigError, Core, censored, REDIS_VERSION } from '@russet/keyspace/host';
import { dir, nativeText, settingText } from '@russet/storage';
import { version } from '../package.json';
import { applyDirectives } from './config/apply-directives';
import { ConfigFile } from './config/config-file';
import { type CommandLine, type Directive, readCommandLine } from './config/directives';
import { loadedModules } from './config/load-module';
import { serverCatalog } from './features';
import { Listeners, port } from './network/listeners';
import { unixSocket } from './network/settings';
import { tlsPort } from './network/tls';
import { Shutdown, SIGNAL_SETTINGS } from './persistence/shutdown';
import { IS_IN_BACKGROUND, receiveCommandLine, reportReady, startInBackground } from './process/background';
import { wantsBackground } from './process/daemon';
import { complain, ProgramLog } from './process/log-output';
import { keepPidFile } from './process/pid-file';
import { usage } from './process/usage';
import { collectDroppedPages, spaceCollections, timeByHrtime, tuneCompiler } from './process/v8';
import { RussetServer } from './server';
import { StartupError } from './startup-error';
import { splitCommand } from './wrapper/command-line';
import { redisUrl } from './wrapper/redis-url';
import { LaunchError, runCommand } from './wrapper/run-command';

/** A folder that is missing is more likely a typing error than a wish to start with no data. */
function chooseFolder({ config }: Core): void {
  const path = resolve(nativeText(config.get(dir)));
  if (!existsSync(path)) throw new StartupError(`Cannot use ${path} as dir: there is no such directory`);
  // Backup scripts ask CONFIG GET where the files are.
  config.change([['dir', settingText(path)]]);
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
  return last('dir') !== '' || /\d/.test(last('save')) || last('appendonly').toLowerCase() === 'yes';
}

/** Port 0 is none, as in Redis, but only where that leaves a way in. */
function wantsAnyPort({ config }: Core): boolean {
  return (
    !config.isSet(port) ||
    (config.get(port) === 0 && config.get(tlsPort) === 0 && config.get(unixSocket) === '')
  );
}

/** A server for one command has no files, no fixed port and little to say, unless it is told otherwise. */
function configure(core: Core, { file, directives }: CommandLine, isForCommand: boolean): void {
  if (isForCommand) core.config.change([['loglevel', 'warning']]);
  const ignored = applyDirectives(core, directives);
  if (!isForCommand || wantsFiles(directives)) chooseFolder(core);
  if (file !== undefined) core.use(ConfigFile).path = file;
  if (ignored.length > 0) core.log('notice', `These settings do not apply to Russet: ${ignored.join(', ')}`);
}

async function start(core: Core, isForCommand: boolean): Promise<void> {
  tuneCompiler(core);
  collectDroppedPages(core);
  spaceCollections(core);
  await RussetServer.start(core, isForCommand && wantsAnyPort(core));
  keepPidFile(core, IS_IN_BACKGROUND);
  if (!isForCommand) shutDownOnSignals(core);
  core.log('notice', `Ready to accept connections at ${core.use(Listeners).addresses.join(' and ')}`);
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
  const log = new ProgramLog();
  const isForCommand = command !== undefined;
  const commandLine = IS_IN_BACKGROUND ? await receiveCommandLine() : readCommandLine(flags);
  const catalog = serverCatalog(loadedModules(commandLine.directives));
  const core = new Core(catalog, { log: (level, message) => log.write(level, message) });
  configure(core, commandLine, isForCommand);
  if (!isForCommand && !IS_IN_BACKGROUND && wantsBackground(core))
    process.exit(await startInBackground(commandLine));
  log.open(core, isForCommand ? 2 : 1);
  try {
    await start(core, isForCommand);
    log.echoesWarnings = false;
    if (IS_IN_BACKGROUND) reportReady();
    if (isForCommand)
      process.exit(
        await runCommand(command, redisUrl(core, commandLine.directives)).finally(() => finish(core)),
      );
  } catch (error) {
    // A supervisor keeps standard error as a log too.
    if (error instanceof StartupError) error.message = censored(core, error.message);
    throw error;
  }
}

timeByHrtime();
main(process.argv.slice(2)).catch((error: unknown) => {
  if (!(error instanceof StartupError || error instanceof ConfigError)) throw error;
  complain(error.message);
  process.exit(error instanceof LaunchError ? error.status : 1);
});
