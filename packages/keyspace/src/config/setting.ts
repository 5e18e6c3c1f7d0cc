import { INT64_MAX, narrow, parseInt64, Slice } from '@russet/bytes/internals';
import type { Core } from '../runtime/core';

/** A setting was refused. The message is the cause alone. */
export class SettingError extends Error {
  override name = 'SettingError';
}

export interface SettingType<Value> {
  /** Throws `SettingError`. Text has one byte per character. */
  parse(text: string, current: Value): Value;
  format(value: Value): string;
  /** For the type of the `config` option, where the default's type does not tell: the only words, or a kind of value. */
  takes?: readonly string[] | 'size' | 'release';
}

export interface Setting<Value = unknown> {
  name: string;
  aliases?: string[];
  type: SettingType<Value>;
  default: Value;
  /** `startup`: never by CONFIG SET. `protected`: only with enable-protected-configs. */
  access?: 'startup' | 'protected';
  /** Kept out of logs, MONITOR and SLOWLOG. */
  secret?: boolean;
  /** Applying the old value would not undo a change, so it is applied only once the others have been. */
  irreversible?: boolean;
  /** In a file or on the command line its value may be several words. */
  multiword?: boolean;
  /** CONFIG GET gives it only by its exact name. */
  hidden?: boolean;
  /** It has no effect, and is taken so that Redis's files and tools work. */
  ignored?: boolean;
  summary: string;
  /** Runs after each change, not for the default. Throwing `SettingError` undoes the change. */
  apply?(core: Core, value: Value): void;
}

export function setting<Value>(declaration: Setting<Value>): Setting<Value> {
  return declaration;
}

export const INT_MAX = 0x7fffffff;

export const TEXT: SettingType<string> = { parse: (text) => text, format: (value) => value };

export const YES_OR_NO: SettingType<boolean> = {
  parse(text) {
    if (!/^(yes|no)$/i.test(text)) throw new SettingError("argument must be 'yes' or 'no'");
    return text.toLowerCase() === 'yes';
  },
  format: (value) => (value ? 'yes' : 'no'),
};

export function oneOf<const Choice extends string>(...choices: Choice[]): SettingType<Choice> {
  return {
    parse(text) {
      const choice = choices.find((each) => each.toLowerCase() === text.toLowerCase());
      if (choice !== undefined) return choice;
      throw new SettingError(`argument(s) must be one of the following: ${choices.join(', ')}`);
    },
    format: (value) => value,
    takes: choices,
  };
}

export function integer(min: number, max: number | bigint = INT64_MAX): SettingType<number> {
  return numeric(min, max, (text) => {
    const value = parseInt64(Slice.fromLatin1(text));
    if (value === undefined) throw new SettingError("argument couldn't be parsed into an integer");
    return value;
  });
}

const UNITS: Record<string, number> = {
  '': 1,
  b: 1,
  k: 1e3,
  kb: 2 ** 10,
  m: 1e6,
  mb: 2 ** 20,
  g: 1e9,
  gb: 2 ** 30,
};

/** A byte count such as `1gb`. */
export function memory(min = 0, max: number | bigint = INT64_MAX): SettingType<number> {
  const type = numeric(min, max, (text) => {
    const [, digits, unit] = /^(\d{1,20})([kmg]?b?)$/.exec(text.toLowerCase()) ?? [];
    if (digits === undefined) throw new SettingError('argument must be a memory value');
    return narrow(BigInt(digits) * BigInt(UNITS[unit]));
  });
  return { ...type, takes: 'size' };
}

function numeric(
  min: number,
  max: number | bigint,
  read: (text: string) => number | bigint,
): SettingType<number> {
  return {
    parse(text) {
      const value = read(text);
      if (value < min || value > max)
        throw new SettingError(`argument must be between ${min} and ${max} inclusive`);
      return Number(value);
    },
    // The largest value rounds up as a double.
    format: (value) => String(value > max ? max : BigInt(value)),
  };
}
