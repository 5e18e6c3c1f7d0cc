/** A server could not start, for a reason that its operator can mend. The message is one line. */
export class StartupError extends Error {
  override name = 'StartupError';
}
