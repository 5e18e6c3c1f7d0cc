import { parseInt64, Slice } from '@russet/bytes/internals';
import type { ExtensionSetting } from '@russet/keyspace';
import { isWithin } from '../../memory/limits';

export function requireRange(name: string, value: unknown, min: number, max: number): void {
  if (!isWithin(value, min, max))
    throw new Error(`Value for \`${name}\` must be in the range [${min}, ${max}]`);
}

export function wholeNumber(text: string): number {
  const value = parseInt64(Slice.from(text));
  if (value === undefined) throw new Error("argument couldn't be parsed into an integer");
  return Number(value);
}

/** A whole number, refused in the module's own words. */
export function ranged(
  setting: ExtensionSetting<number> & { min: number; max: number },
): ExtensionSetting<number> {
  return {
    ...setting,
    parse(text) {
      const value = wholeNumber(text);
      requireRange(setting.name, value, setting.min, setting.max);
      return value;
    },
  };
}
