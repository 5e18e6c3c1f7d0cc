import { lowerCase, type Slice } from '@russet/bytes/internals';
import type { Command } from './command';

const SLOT_BITS = 11;
export const NAME_SLOTS = 1 << SLOT_BITS;
const ENDING_BYTES = 8;

/** Commands by name, in any letter case. The last eight bytes of a name, which are all of most, are compared as two words. */
export class NameTable {
  private readonly commands: (Command | undefined)[] = new Array(NAME_SLOTS).fill(undefined);
  /** For each slot, the two words and the length. */
  private readonly endings = new Int32Array(3 * NAME_SLOTS);

  find(name: Slice): Command | undefined {
    const { commands, endings } = this;
    const { bytes, end, length } = name;
    let high = 0;
    let low = 0;
    for (let at = end - Math.min(length, ENDING_BYTES); at < end; at++) {
      high = (high << 8) | (low >>> 24);
      low = (low << 8) | lowerCase(bytes[at]);
    }
    for (let slot = firstSlot(high, low); ; slot = (slot + 1) & (NAME_SLOTS - 1)) {
      const command = commands[slot];
      if (command === undefined) return undefined;
      const endsAlike = endings[3 * slot] === high && endings[3 * slot + 1] === low;
      if (endsAlike && endings[3 * slot + 2] === length && (length <= ENDING_BYTES || name.is(command.name)))
        return command;
    }
  }

  /** Says whether the name was free. One slot must stay empty. */
  add(command: Command): boolean {
    const { commands, endings } = this;
    const { name } = command;
    let high = 0;
    let low = 0;
    for (let at = Math.max(0, name.length - ENDING_BYTES); at < name.length; at++) {
      high = (high << 8) | (low >>> 24);
      low = (low << 8) | name.charCodeAt(at);
    }
    let slot = firstSlot(high, low);
    for (; commands[slot] !== undefined; slot = (slot + 1) & (NAME_SLOTS - 1))
      if (commands[slot]?.name === name) return false;
    commands[slot] = command;
    endings[3 * slot] = high;
    endings[3 * slot + 1] = low;
    endings[3 * slot + 2] = name.length;
    return true;
  }
}

function firstSlot(high: number, low: number): number {
  return Math.imul(low ^ high, 0x9e3779b1) >>> (32 - SLOT_BITS);
}
