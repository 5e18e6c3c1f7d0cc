import { Slice } from '@russet/bytes';
import {
  type Attempt,
  type Client,
  Executor,
  ensureRoomForKeys,
  Flag,
  failure,
  ScriptFlag,
  type Transaction,
  Watches,
} from '@russet/keyspace/host';
import type { Place } from './layout';
import { combinedSlot, type Detour, detourOf, errorOf, NO_SLOT, type Request, slotOfAll } from './routes';

const SECOND_SLOT = failure('Script attempted to access keys that do not hash to the same slot');

/** What the router remembers of a client. */
class Trail {
  /** While `requestsOf` it is this, its last request was ASKING. */
  askedAt = -1;
  /** Whether ASKING came before its present command, or before the MULTI that it is in. */
  isAsking = false;
  /** The slot of its present command or transaction. A script that names no key takes that of its first call. */
  slot = NO_SLOT;
}

/** The commands of a transaction, taken as one. */
class Queued {
  slot = NO_SLOT;
  hasShardChannel = false;
  readonly keys = new Set<string>();
}

/** The admission check of a node: it lets in only the commands whose keys it serves. */
export class Router {
  private readonly trails = new WeakMap<Client, Trail>();
  private readonly queues = new WeakMap<Transaction, Queued>();

  constructor(private readonly place: Place) {}

  /** For ASKING, while it runs. */
  noteAsking(client: Client): void {
    this.trailOf(client).askedAt = requestsOf(client) + 1;
  }

  readonly check = (attempt: Attempt): undefined => {
    const { client } = attempt;
    if (client.scriptCaller === undefined) this.checkRequest(attempt);
    else this.checkScriptCall(attempt, client.scriptCaller);
  };

  private checkRequest(attempt: Attempt): void {
    const { client, command } = attempt;
    const { transaction } = client;
    const trail = this.trailOf(client);
    if (transaction === undefined) trail.isAsking = trail.askedAt === requestsOf(client);
    const own = requestOf(attempt, client, trail);
    const request = transaction && command.name === 'exec' ? { ...own, ...this.queuedIn(transaction) } : own;
    const detour = detourOf(this.place, request);
    trail.slot = request.slot;
    if (detour !== undefined) throw errorOf(detour, client);
    if (transaction !== undefined && !command.is(Flag.NotQueued)) this.enqueue(client, transaction, request);
  }

  /** A script cannot be sent elsewhere once it has begun, so its errors are plain ones. */
  private checkScriptCall(attempt: Attempt, caller: Client): void {
    const trail = this.trailOf(caller);
    const request = requestOf(attempt, caller, trail);
    const detour = detourOf(this.place, request);
    if (detour !== undefined) throw failure(causeInScript(detour, attempt.command.fullName));
    const { flags } = caller.core.use(Executor);
    if (request.slot === NO_SLOT || flags & (ScriptFlag.Undeclared | ScriptFlag.AllowCrossSlotKeys)) return;
    if (trail.slot !== NO_SLOT && trail.slot !== request.slot) throw SECOND_SLOT;
    trail.slot = request.slot;
  }

  /** Once EXEC is sure to do nothing, later commands make no difference to its reply. */
  private enqueue(client: Client, transaction: Transaction, request: Request): void {
    const { core } = client;
    if (transaction.isDoomed || core.peek(Watches)?.isTouched(client)) return;
    const keys = request.keys();
    ensureRoomForKeys(core, keys.length);
    const queued = this.queues.get(transaction) ?? new Queued();
    this.queues.set(transaction, queued);
    queued.slot = combinedSlot(queued.slot, request.slot);
    queued.hasShardChannel ||= request.hasShardChannel;
    for (const key of keys) queued.keys.add(key.latin1());
  }

  private queuedIn(transaction: Transaction): Partial<Request> {
    const { slot, hasShardChannel, keys } = this.queues.get(transaction) ?? new Queued();
    return { slot, hasShardChannel, keys: () => [...keys].map((key) => Slice.fromLatin1(key)) };
  }

  private trailOf(client: Client): Trail {
    const trail = this.trails.get(client) ?? new Trail();
    this.trails.set(client, trail);
    return trail;
  }
}

function requestsOf({ commandCount, refusalCount }: Client): number {
  return commandCount + refusalCount;
}

function requestOf({ command, args, flags }: Attempt, { readsFromReplica }: Client, trail: Trail): Request {
  // A client may leave a channel whose slot has gone elsewhere.
  const uses = command.name === 'sunsubscribe' ? [] : (command.findKeys(args) ?? []);
  const keys = uses.map(({ index }) => args[index]);
  return {
    slot: slotOfAll(keys),
    keys: () => keys,
    flags,
    hasShardChannel: keys.length > 0 && command.is(Flag.PubSub),
    isMigration: command.name === 'migrate',
    isAsking: trail.isAsking || command.is(Flag.Asking),
    readsFromReplica,
  };
}

function causeInScript({ code }: Detour, command: string): string {
  switch (code) {
    case 'CROSSSLOT':
      return `Command '${command}' in script attempted to access keys that don't hash to the same slot`;
    case 'TRYAGAIN':
      return `Unable to execute command '${command}' in script because undeclared keys were accessed during rehashing of the slot`;
    case 'CLUSTERDOWN':
      return 'Script attempted to execute a command while the cluster is down';
    default:
      return 'Script attempted to access a non local key in a cluster node';
  }
}
