/** A refusal. Its message is that of Redis's reply. */
export class JsonError extends Error {
  override readonly name = 'JsonError';
}

export const NO_PATH = 'ERR Path does not exist';
export const NOT_UTF8 = "Couldn't parse as UTF-8 string";

export function refuse(message: string): never {
  throw new JsonError(message);
}
