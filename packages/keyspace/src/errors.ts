/**
 * Thrown by a command to reply with an error, in place of whatever it has written so far.
 * Not an `Error`: it never leaves the dispatcher, and a stack trace would cost more than the command.
 */
export class CommandError {
  /** `message` starts with its code, such as `ERR`, and has one byte per character. */
  constructor(readonly message: string) {}
}

/** A cluster node does not serve these keys. Clients act on its code, so EXEC does not wrap it in EXECABORT. */
export class RoutingError extends CommandError {}

/** An error with the code `ERR`. */
export function failure(cause: string): CommandError {
  return new CommandError(`ERR ${cause}`);
}

export function wrongArity(commandName: string): CommandError {
  return failure(`wrong number of arguments for '${commandName}' command`);
}

export const SYNTAX_ERROR = failure('syntax error');
export const NOT_AN_INTEGER = failure('value is not an integer or out of range');
export const NOT_A_FLOAT = failure('value is not a valid float');
export const NO_SUCH_KEY = failure('no such key');
export const WRONG_TYPE = new CommandError(
  'WRONGTYPE Operation against a key holding the wrong kind of value',
);
export const OUT_OF_MEMORY = new CommandError("OOM command not allowed when used memory > 'maxmemory'.");

/** An error reply, as a caller in this process gets it, and as an extension's command throws it. */
export class ReplyError extends Error {
  override name = 'ReplyError';
  /** The first word of the message, such as `WRONGTYPE`. */
  readonly code: string;

  constructor(message: string) {
    super(message);
    [this.code] = message.split(' ', 1);
  }
}
