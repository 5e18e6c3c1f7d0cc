import { Slice, wordAddressable } from '../slice';
import { DoubleDouble } from './double-double';
import { addLongDoubles, formatLongDouble, isFiniteLongDouble, parseLongDouble } from './long-double';
import { addOrdinary, ORDINARY_TEXT_LENGTH, parseOrdinary, writeOrdinary } from './ordinary-long-double';

const ZERO = Slice.fromLatin1('0');

/** Adds numbers that are text, in long doubles, as INCRBYFLOAT does. Meant to be reused. */
export class FloatIncrement {
  private readonly amount = new DoubleDouble();
  private readonly sum = new DoubleDouble();
  private readonly text = new Slice(wordAddressable(ORDINARY_TEXT_LENGTH));

  kindOf(text: Slice): 'finite' | 'infinite' | 'invalid' {
    if (parseOrdinary(text, this.amount)) return 'finite';
    const value = parseLongDouble(text);
    if (value === undefined) return 'invalid';
    return isFiniteLongDouble(value) ? 'finite' : 'infinite';
  }

  /** The sum is valid until the next. `invalid` if either text is no number, and `infinite` if their sum is not finite. */
  add(oldText: Slice = ZERO, amountText: Slice): Slice | 'infinite' | 'invalid' {
    const { amount, sum, text } = this;
    if (parseOrdinary(oldText, sum) && parseOrdinary(amountText, amount) && addOrdinary(sum, amount)) {
      text.end = writeOrdinary(text.bytes, sum);
      if (text.end > 0) return text;
    }
    const [old, term] = [parseLongDouble(oldText), parseLongDouble(amountText)];
    if (old === undefined || term === undefined) return 'invalid';
    const exact = addLongDoubles(old, term);
    return exact === undefined ? 'infinite' : Slice.fromLatin1(formatLongDouble(exact));
  }
}
