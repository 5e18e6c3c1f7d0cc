import { Slice } from '@russet/bytes';
import type { Command } from '../../catalog/command';
import type { Client } from '../../runtime/client';

const REDACTED = Slice.fromLatin1('(redacted)');

/** A command's arguments as others may see them. */
export function withoutSecrets(client: Client, command: Command, args: Slice[]): Slice[] {
  const secret = new Set(command.spec.secretArguments?.(client, args));
  return secret.size === 0 ? args : args.map((argument, index) => (secret.has(index) ? REDACTED : argument));
}
