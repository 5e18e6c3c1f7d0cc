import type { ServerSettings } from '@russet/keyspace';
import { Core, checkOptions, configChanges, ENGINE_OPTIONS, type EngineOptions } from '@russet/keyspace/host';
import { serverCatalog } from './features';
import { bind } from './network/listeners';
import { RussetServer } from './server';

export type { CommandMatcher, FaultOptions, Faults } from './faults';
export type { RussetServer } from './server';
export { StartupError } from './startup-error';

export interface ServerOptions<Text = string> extends EngineOptions<ServerSettings, Text> {
  /** 0, the default, takes any free port. */
  port?: number;
  /** The default is 127.0.0.1, and ::1 where there is one. */
  host?: string;
  /** The folder for data files. Without it, data lives in memory only. */
  dir?: string;
}

const SERVER_OPTIONS = ['port', 'host', 'dir', ...ENGINE_OPTIONS];

export async function startServer<Text extends string = never>(
  options: ServerOptions<Text> = {},
): Promise<RussetServer> {
  checkOptions(options, { caller: 'startServer', names: SERVER_OPTIONS, catalog: serverCatalog });
  const { port = 0, host = bind.default, dir, config } = options;
  const core = new Core(serverCatalog(options.extensions), options);
  const settings = { port, bind: host, ...(dir === undefined ? {} : { dir }), ...config };
  core.config.change(configChanges(settings));
  const server = await RussetServer.start(core, settings.port === 0);
  try {
    if (options.rdb !== undefined) server.engine.restore(options.rdb);
  } catch (error) {
    await server.close();
    throw error;
  }
  return server;
}
