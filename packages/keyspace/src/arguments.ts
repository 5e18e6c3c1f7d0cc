import {
  addInt64,
  INT64_MAX,
  type Int64,
  narrow,
  parseDouble,
  parseInt64,
  Slice,
} from '@russet/bytes/internals';
import { type CommandError, failure, NOT_A_FLOAT, NOT_AN_INTEGER } from './errors';
import type { Client } from './runtime/client';

export function int64Argument(text: Slice, error: CommandError = NOT_AN_INTEGER): Int64 {
  const value = parseInt64(text);
  if (value === undefined) throw error;
  return value;
}

/** For indexes and counts: any 64-bit integer, rounded if it is beyond 2^53. */
export function integerArgument(text: Slice, error?: CommandError): number {
  return Number(int64Argument(text, error));
}

/** `error` stands for both of Redis's usual ones: not an integer, and out of range. */
export function integerBetween(text: Slice, min: Int64, max: Int64, error?: CommandError): number {
  const value = int64Argument(text, error);
  if (value < min || value > max) {
    throw error ?? failure(`value is out of range, value must between ${min} and ${max}`);
  }
  return Number(value);
}

const NOT_POSITIVE = failure('value is out of range, must be positive');

/** Zero or more. */
export function countArgument(text: Slice, error: CommandError = NOT_POSITIVE): number {
  const value = integerArgument(text, error);
  if (value < 0) throw error;
  return value;
}

export function int32Argument(text: Slice, error?: CommandError): number {
  return integerBetween(text, -0x80000000, 0x7fffffff, error);
}

export function doubleArgument(text: Slice, error: CommandError = NOT_A_FLOAT): number {
  const value = parseDouble(text);
  if (value === undefined) throw error;
  return value;
}

/** DEBUG reads its switches as C's atoi does. */
export function switchArgument(text: Slice): boolean {
  return (parseInt64(text) ?? 0) !== 0;
}

export type TimeUnit = 'seconds' | 'milliseconds';

/** `base` plus an amount of time, in milliseconds. Undefined if that leaves 64 bits. */
export function addTime(base: number, amount: Int64, unit: TimeUnit): Int64 | undefined {
  if (unit === 'milliseconds') return addInt64(amount, base);
  if (typeof amount === 'number' && Number.isSafeInteger(amount * 1000)) return addInt64(amount * 1000, base);
  const milliseconds = addInt64(narrow(BigInt(amount) * 1000n), 0);
  return milliseconds === undefined ? undefined : addInt64(milliseconds, base);
}

export function invalidExpireTime(client: Client): CommandError {
  return failure(`invalid expire time in '${client.command?.fullName}' command`);
}

const TIMEOUT_NOT_A_FLOAT = failure('timeout is not a float or out of range');
const TIMEOUT_NOT_AN_INTEGER = failure('timeout is not an integer or out of range');

/** Reads a blocking command's timeout as a deadline for `Blocking.block`. */
export function timeoutArgument(client: Client, text: Slice, unit: TimeUnit): number {
  const milliseconds =
    unit === 'seconds'
      ? Math.ceil(doubleArgument(text, TIMEOUT_NOT_A_FLOAT) * 1000)
      : int64Argument(text, TIMEOUT_NOT_AN_INTEGER);
  if (milliseconds < 0) throw failure('timeout is negative');
  if (milliseconds === 0) return 0;
  const { now } = client.core;
  if (milliseconds > Number.MAX_SAFE_INTEGER && milliseconds > INT64_MAX - BigInt(now))
    throw failure('timeout is out of range');
  return now + Number(milliseconds);
}

/** For a text that Redis reads as a C string. */
export function upToZeroByte(text: string): string {
  const end = text.indexOf('\0');
  return end < 0 ? text : text.slice(0, end);
}

/** An argument for an error text. Redis prints it as a C string, so it ends at a zero byte. */
export function quoted({ bytes, start, end }: Slice, maxLength = 65536): string {
  return upToZeroByte(new Slice(bytes, start, Math.min(end, start + maxLength)).latin1());
}

export function badSubcommand([command, subcommand]: Slice[]): CommandError {
  const help = `Try ${quoted(command).toUpperCase()} HELP.`;
  return failure(`unknown subcommand or wrong number of arguments for '${quoted(subcommand, 128)}'. ${help}`);
}

/** Arguments that outlive the read buffer, in one allocation. */
export function copyArguments(args: readonly Slice[]): Slice[] {
  const bytes = new Uint8Array(args.reduce((size, argument) => size + argument.length, 0));
  const copies: Slice[] = [];
  let at = 0;
  for (const argument of args) {
    const start = at;
    at = argument.copyTo(bytes, at);
    copies.push(new Slice(bytes, start, at));
  }
  return copies;
}
