import type { ServerSettings } from '@russet/keyspace';
import { Core, checkOptions, configChanges, ENGINE_OPTIONS, type EngineOptions } from '@russet/keyspace/host';
import { serverCatalog } from './features';
import { type HttpEndpoint, HttpListener, type HttpOptions } from './http/listener';
import { bind, port } from './network/listeners';
import { RussetServer } from './server';

export interface ServerOptions<Text = string> extends EngineOptions<ServerSettings, Text> {
  /** 0, the default, takes any free port. */
  port?: number;
  /** The default is 127.0.0.1, and ::1 where there is one. */
  host?: string;
  /** The folder for data files. Without it, data lives in memory only. */
  dir?: string;
  /** Also serves Upstash's REST protocol, at `server.http`. */
  http?: boolean | HttpOptions;
}

type StartedServer<Http> = Http extends true | HttpOptions
  ? RussetServer & { readonly http: HttpEndpoint }
  : RussetServer;

export const SERVER_OPTIONS = ['port', 'host', 'dir', 'http', ...ENGINE_OPTIONS];

export async function startServer<Text extends string = never, Http extends ServerOptions['http'] = false>(
  options: ServerOptions<Text> & { http?: Http } = {},
): Promise<StartedServer<Http>> {
  checkOptions(options, { caller: 'startServer', names: SERVER_OPTIONS, catalog: serverCatalog });
  const core = configuredCore(options);
  const server = await RussetServer.start(core, core.config.get(port) === 0);
  try {
    if (options.rdb !== undefined) server.engine.restore(options.rdb);
  } catch (error) {
    await server.close();
    throw error;
  }
  return server as StartedServer<Http>;
}

export function configuredCore<Text extends string>(options: ServerOptions<Text>): Core {
  const { port = 0, host = bind.default, dir, config } = options;
  const core = new Core(serverCatalog(options.extensions), options);
  core.config.change(configChanges({ port, bind: host, ...(dir === undefined ? {} : { dir }), ...config }));
  if (options.http) core.use(HttpListener).enable(options.http);
  return core;
}
