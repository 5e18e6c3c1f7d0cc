import type { Lua, Members } from '../lua';

const HALF = 2 ** 24;
const MULTIPLIER_HIGH = 0x5de;
const MULTIPLIER_LOW = 0xece66d;
const INCREMENT = 0xb;
const RANGE = 2 ** 31 - 1;

/** POSIX's `lrand48`, in two halves of 24 bits. A seeded script draws what it would in Redis. */
class Rand48 {
  private high = 0;
  private low = 0;

  seed(seed: number): void {
    this.high = seed >>> 8;
    this.low = ((seed & 0xff) << 16) | 0x330e;
  }

  fraction(): number {
    const low = this.low * MULTIPLIER_LOW + INCREMENT;
    const crossed = Math.imul(this.high, MULTIPLIER_LOW) + Math.imul(this.low, MULTIPLIER_HIGH);
    this.high = (crossed + Math.floor(low / HALF)) & (HALF - 1);
    this.low = low & (HALF - 1);
    return (((this.high << 7) | (this.low >> 17)) % RANGE) / RANGE;
  }
}

function scale(lua: Lua, fraction: number): number {
  const count = lua.size;
  if (count === 0) return fraction;
  if (count > 2) lua.fail('wrong number of arguments');
  const lowest = count === 1 ? 1 : lua.checkInteger(1) | 0;
  const highest = lua.checkInteger(count) | 0;
  if (lowest > highest) lua.failArgument(count, 'interval is empty');
  return Math.floor(fraction * (highest - lowest + 1)) + lowest;
}

export function randomFunctions(seed: number): Members {
  const generator = new Rand48();
  generator.seed(seed);
  return {
    random: (lua) => {
      lua.pushNumber(scale(lua, generator.fraction()));
      return 1;
    },
    randomseed: (lua) => {
      generator.seed(lua.checkInteger(1));
      return 0;
    },
  };
}
