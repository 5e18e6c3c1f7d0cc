import type { Feature } from '../../catalog/catalog';
import type { CommandSpec } from '../../catalog/command';
import { trackingSubcommands } from '../tracking/commands';
import { basicCommands } from './basics';
import { listSubcommands } from './client-list';
import { pauseSubcommands } from './client-pause';
import { settingSubcommands } from './client-settings';
import { auth, hello } from './hello';

const client: CommandSpec = {
  name: 'client',
  since: '2.4.0',
  arity: -2,
  reply: 'subcommand',
  summary: 'Shows and controls connections.',
  subcommands: [...settingSubcommands, ...listSubcommands, ...pauseSubcommands, ...trackingSubcommands],
};

export const connection: Feature = {
  group: 'connection',
  commands: [...basicCommands, hello, auth, client],
};
