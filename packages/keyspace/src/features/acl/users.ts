import { Slice } from '@russet/bytes';
import { quoted } from '../../arguments';
import { type Command, Flag } from '../../catalog/command';
import { oneOf, setting } from '../../config/setting';
import { CommandError } from '../../errors';
import { type Attempt, Scope, Stage } from '../../runtime/admission';
import type { Client } from '../../runtime/client';
import type { Core } from '../../runtime/core';
import { PubSub } from '../pubsub/pubsub';
import { type Denial, RuleError } from './selector';
import { groupRules, User } from './user';

export const aclPubsubDefault = setting({
  name: 'acl-pubsub-default',
  type: oneOf('allchannels', 'resetchannels'),
  default: 'resetchannels',
  summary: 'Whether a new user may use every channel or none.',
});

const DEFAULT_RULES = ['on', 'nopass', '~*', '&*', '+@all'];
const NO_AUTH = new CommandError('NOAUTH Authentication required.');
const WRONG_PASSWORD = new CommandError('WRONGPASS invalid username-password pair or user is disabled.');

export interface Refusal {
  client: Client;
  reason: Denial['reason'] | 'auth' | 'tls-cert';
  /** The command, key or channel. */
  object: string;
  username: string;
}

function denialObject({ reason, index }: Denial, command: Command, args: Slice[]): string {
  return reason === 'command' ? command.shownName : quoted(args[index]);
}

/** The ACL users, and the checks that they imply. Names and rules have one byte per character. */
export class Users {
  /** Set by a host that has an ACL file. Both throw `CommandError`. */
  file: { load(): void; save(): void } | undefined = undefined;
  private users = new Map<string, User>();

  constructor(private readonly core: Core) {
    this.users.set('default', this.build('default', DEFAULT_RULES));
  }

  has(name: string): boolean {
    return this.users.has(name);
  }

  get(name: string): User | undefined {
    return this.users.get(name);
  }

  /** By name. */
  all(): User[] {
    return [...this.users.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** A user that is not installed yet. Throws `RuleError`. */
  build(name: string, parts: string[]): User {
    if (/[ \t-\r\0]/.test(name)) throw new RuleError("Usernames can't contain spaces or null characters");
    const user = new User(name, this.core.catalog, this.core.config.get(aclPubsubDefault));
    for (const rule of groupRules(parts)) {
      try {
        user.apply(rule);
      } catch (error) {
        throw error instanceof RuleError ? new RuleError(error.message, { cause: rule }) : error;
      }
    }
    return user;
  }

  /** Creates or changes a user by all the rules, or by none. */
  update(name: string, rules: string[]): void {
    this.install(this.build(name, [...(this.users.get(name)?.rules() ?? []), ...rules]));
  }

  install(user: User): void {
    this.users.set(user.name, user);
    this.enforce();
  }

  replaceAll(users: User[]): void {
    // A file that leaves out the default user must not take its password away.
    this.users = new Map([this.users.get('default') as User, ...users].map((user) => [user.name, user]));
    this.enforce();
  }

  delete(name: string): boolean {
    const existed = this.users.delete(name);
    this.enforce();
    return existed;
  }

  /** Throws unless the password is right. `commandName` is for the log. */
  authenticate(client: Client, commandName: Slice, username: string, password: Slice): void {
    // An unknown name costs the same work as a known one.
    const user = this.users.get(username) ?? this.build('', []);
    if (!user.accepts(password)) {
      this.core.hooks.accessDenied.emit({
        client,
        reason: 'auth',
        object: commandName.latin1(),
        username,
      });
      throw WRONG_PASSWORD;
    }
    client.username = username;
    client.isAuthenticated = true;
  }

  /** For a name that a certificate vouches for. If no such user is on, the client stays as it is. */
  admit(client: Client, username: string): void {
    if (this.users.get(username)?.isEnabled) {
      client.username = username;
      client.isAuthenticated = true;
    } else this.core.hooks.accessDenied.emit({ client, reason: 'tls-cert', object: '', username });
  }

  /** For SORT, whose patterns reach keys that it does not name. */
  mayReadAnyKey(client: Client, command: Command, args: Slice[]): boolean {
    const selectors = this.userOf(client)?.selectors;
    return selectors?.some((selector) => selector.readsAllKeys && !selector.check(command, args)) ?? true;
  }

  /** Undefined for clients that no rule binds. */
  userOf(client: Client): User | undefined {
    const caller = client.scriptCaller ?? client;
    if (caller.isReplaying || caller.isTrusted) return undefined;
    return this.users.get(caller.username) ?? this.build(caller.username, []);
  }

  /** Installs only the checks that can fail, and drops the clients that have lost their user or a channel. */
  private enforce(): void {
    const { core } = this;
    const { isEnabled, needsPassword, allowsEverything } = this.users.get('default') as User;
    core.demands.set(this, { requiresPassword: needsPassword || !isEnabled });
    core.admission.set(
      Stage.Authentication,
      core.requiresPassword ? requireAuthentication : undefined,
      Scope.Unauthenticated,
    );
    core.admission.set(
      Stage.Acl,
      this.all().every((user) => user.allowsEverything) ? undefined : this.authorise,
      allowsEverything ? Scope.NamedUsers : Scope.Everything,
    );
    for (const client of core.clients.values()) {
      client.isAuthenticated ||= !core.requiresPassword;
      if (!this.users.has(client.username) || !this.maySubscribe(client)) client.close();
    }
  }

  private maySubscribe(client: Client): boolean {
    const selectors = client.subscriptionCount === 0 ? undefined : this.userOf(client)?.selectors;
    if (selectors === undefined) return true;
    return (['channel', 'pattern', 'shard'] as const).every((kind) =>
      [...this.core.use(PubSub)[kind].of(client)].every((name) =>
        selectors.some((selector) => selector.allowsChannel(Slice.fromLatin1(name), kind === 'pattern')),
      ),
    );
  }

  private readonly authorise = ({ client, command, args, isProbe }: Attempt): undefined => {
    const user = this.userOf(client);
    const denial = user?.check(command, args);
    if (user === undefined || denial === undefined) return;
    const { reason } = denial;
    if (!isProbe)
      this.core.hooks.accessDenied.emit({
        client,
        reason,
        object: denialObject(denial, command, args),
        username: user.name,
      });
    throw new CommandError(
      `NOPERM ${reason === 'command' ? explain(user, denial, command, args) : `No permissions to access a ${reason}`}`,
    );
  };
}

export function explain({ name }: User, denial: Denial, command: Command, args: Slice[]): string {
  const verb = denial.reason === 'command' ? 'run' : 'access';
  return `User ${name} has no permissions to ${verb} the '${denialObject(denial, command, args)}' ${denial.reason}`;
}

function requireAuthentication({ command }: Attempt): undefined {
  if (!command.is(Flag.NoAuth)) throw NO_AUTH;
}
