#!/usr/bin/env node
import { closeSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { isatty } from 'node:tty';
import { ConfigError, Core, type LogLevel, REDIS_VERSION } from '@russet/keyspace/host';
import { dir, nativeText, settingText } from '@russet/storage';
import pino from 'pino';
import { version } from '../package.json';
import { applyDirectives } from './config/apply-directives';
import { ConfigFile } from './config/config-file';
import { readCommandLine } from './config/directives';
import { pathOf } from './config/paths';
import { serverCatalog } from './features';
import { Listeners } from './network/listeners';
import { Shutdown, SIGNAL_SETTINGS } from './persistence/shutdown';
import { isLogged, logFile, pidFile } from './process/logging';
import { usage } from './process/usage';
import { collectDroppedPages, tuneCompiler } from './process/v8';
import { RussetServer } from './server';
import { StartupError } from './startup-error';

type Log = (level: LogLevel, message: string) => void;

function openLog(core: Core): Log {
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
      pino.destination({ dest: path || 1, sync: true, maxLength: 1024 * 1024 }).on('error', () => {}),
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

async function serve(argv: string[]): Promise<void> {
  outliveTerminal();
  let log: Log | undefined;
  const core = new Core(serverCatalog(), { log: (level, message) => log?.(level, message) });
  const { file, directives } = readCommandLine(argv);
  const ignored = applyDirectives(core, directives);
  chooseFolder(core);
  if (file !== undefined) core.use(ConfigFile).path = file;
  log = openLog(core);
  if (ignored.length > 0) log('notice', `These settings do not apply to Russet: ${ignored.join(', ')}`);
  tuneCompiler();
  collectDroppedPages(core);
  await RussetServer.start(core, false);
  keepPidFile(core);
  shutDownOnSignals(core);
  log('notice', `Ready to accept connections at ${core.use(Listeners).addresses.join(' and ')}`);
}

const argv = process.argv.slice(2);
if (['-h', '--help'].includes(argv[0])) {
  console.log(usage(serverCatalog()));
} else if (['-v', '--version'].includes(argv[0])) {
  console.log(`Russet server v=${version} redis_version=${REDIS_VERSION}`);
} else {
  await serve(argv).catch((error: unknown) => {
    if (!(error instanceof StartupError || error instanceof ConfigError)) throw error;
    console.error(`russet-server: ${JSON.stringify(error.message).slice(1, -1).replaceAll('\\"', '"')}`);
    process.exit(1);
  });
}
