#!/usr/bin/env node
import { Core } from '@russet/keyspace';
import { applyDirectives } from './config/apply-directives';
import { readCommandLine } from './config/directives';
import { serverCatalog } from './features';
import { RussetServer } from './server';
import { StartupError } from './startup-error';

try {
  const core = new Core(serverCatalog(), { log: (_, message) => console.log(message) });
  applyDirectives(core, readCommandLine(process.argv.slice(2)).directives);
  const server = await RussetServer.start(core, false);
  core.log('notice', `Ready to accept connections at ${server.url}`);
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => server.close());
} catch (error) {
  if (!(error instanceof StartupError)) throw error;
  console.error(error.message);
  process.exit(1);
}
