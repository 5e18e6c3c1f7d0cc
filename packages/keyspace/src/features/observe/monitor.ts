import type { Slice } from '@russet/bytes';
import type { Feature } from '../../catalog/catalog';
import { type Command, type CommandSpec, Flag } from '../../catalog/command';
import { ADMIN_FLAGS } from '../../catalog/common';
import { failure } from '../../errors';
import type { Client } from '../../runtime/client';
import type { Core } from '../../runtime/core';
import { withoutSecrets } from './redaction';

const ESCAPES: Record<string, string> = {
  '\\': '\\',
  '"': '"',
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
  '\x07': 'a',
  '\b': 'b',
};

function inQuotes(argument: Slice): string {
  const escaped = (character: string) =>
    ESCAPES[character] ?? `x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return `"${argument.latin1().replace(/[^ !#-[\]-~]/g, (character) => `\\${escaped(character)}`)}"`;
}

function originOf({ kind, transport: { address } }: Client): string {
  if (kind === 'script') return 'lua';
  return address.endsWith(':0') ? `unix:${address.slice(0, -2)}` : address || 'embedded';
}

class Monitors {
  private readonly clients = new Set<Client>();

  constructor(private readonly core: Core) {
    core.hooks.clientReset.listen((client) => this.set(client, false));
  }

  set(client: Client, isMonitor: boolean): void {
    client.isMonitor = isMonitor;
    if (isMonitor) this.clients.add(client);
    else this.clients.delete(client);
    this.core.hooks.commandStarting.listen(this.onStarting, this.clients.size > 0);
    this.core.hooks.commandExecuted.listen(this.onExecuted, this.clients.size > 0);
  }

  // A script is shown before its commands, but EXEC after them.
  private readonly onStarting = (client: Client, command: Command, args: Slice[]): void => {
    if (command.name !== 'exec' && this.core.blocking.retrying?.client !== client)
      this.show(client, command, args);
  };

  private readonly onExecuted = (client: Client, command: Command, args: Slice[]): void => {
    if (command.name === 'exec') this.show(client, command, args);
  };

  private show(client: Client, command: Command, args: Slice[]): void {
    if (command.is(Flag.Admin) || client.kind === 'aof') return;
    const time = (this.core.now / 1000).toFixed(3);
    const words = withoutSecrets(client, command, args).map(inQuotes).join(' ');
    const line = `${time}000 [${client.db.index} ${originOf(client)}] ${words}`;
    // A monitor's own line follows the reply, and by then these have made it an ordinary client, or none.
    const leaving = command.name === 'reset' || command.name === 'quit' ? client : undefined;
    for (const monitor of this.clients) if (monitor !== leaving) monitor.pushWriter().status(line);
  }
}

const monitor: CommandSpec = {
  name: 'monitor',
  since: '1.0.0',
  arity: 1,
  reply: 'ok',
  flags: ADMIN_FLAGS,
  summary: 'Shows every command as it runs, with passwords left out.',
  run(client) {
    if (!client.canBlock) throw failure("MONITOR isn't allowed for DENY BLOCKING client");
    if (client.isMonitor) return;
    client.core.use(Monitors).set(client, true);
    client.reply.ok();
  },
};

export const monitoring: Feature = { group: 'server', commands: [monitor] };
