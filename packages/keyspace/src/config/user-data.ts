// What `hide-user-data-from-log` keeps out of the log. A message holds keys, values and arguments only in double
// quotes, as `quote` writes them, or by way of `userText` and `stackOf`.

import type { Core } from '../runtime/core';
import { setting, YES_OR_NO } from './setting';

const REDACTED = '(redacted)';
const QUOTED = /"(?:[^"\\]|\\.)*"?/gs;

export const hidesUserData = setting({
  name: 'hide-user-data-from-log',
  type: YES_OR_NO,
  default: false,
  summary: 'Whether the log shows `(redacted)` in place of keys, values, arguments and what scripts log.',
});

export function censored({ config }: Core, message: string): string {
  return config.get(hidesUserData) ? message.replace(QUOTED, REDACTED) : message;
}

export function userText({ config }: Core, text: string): string {
  return config.get(hidesUserData) ? REDACTED : text;
}

/** An unforeseen error may quote anything, but where it was thrown is no secret. */
export function stackOf({ config }: Core, error: unknown): string {
  const { name = 'Error', message = '', stack = String(error) } = Object(error) as Partial<Error>;
  if (!config.get(hidesUserData)) return stack;
  const start = message === '' ? -1 : stack.indexOf(message);
  const frames = stack.slice(start < 0 ? 0 : start + message.length).match(/\n {4}at .*/g) ?? [];
  return `${name}: ${REDACTED}${frames.join('')}`;
}
